// An outbox, a relay that adds jobs in bulk, and a worker with a job for each event.
import { setTimeout as pause } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import pg from 'pg';
import { Child } from '../../../dist/shared/local-servers/child.js';
import { freePort, LOOPBACK } from '../../../dist/shared/local-servers/ports.js';
import { throughOutbox } from '../drain/contenders.js';
import { singleWriter } from '../drain/write.js';
import { findTool } from '../lab/programs.js';
import { startRole } from './role.js';

const QUEUE = 'events';
const CONCURRENCY = 200;
const connectionTo = (env) => ({ host: LOOPBACK, port: Number(env.REDIS_PORT) });

export async function relay(env) {
  const queue = new Queue(QUEUE, {
    connection: connectionTo(env),
    defaultJobOptions: { removeOnComplete: true, attempts: 5 },
  });
  const pool = new pg.Pool({ connectionString: env.DATABASE_URL });
  const forward = async () => {
    for (;;) {
      const { rows } = await pool.query(
        'SELECT id, event_id, type, data::json FROM tb_outbox_event ORDER BY id LIMIT 1000',
      );
      if (rows.length === 0) {
        await pause(20);
        continue;
      }
      await queue.addBulk(rows.map(({ id, ...event }) => ({ name: event.type, data: event })));
      await pool.query('DELETE FROM tb_outbox_event WHERE id = ANY ($1)', [rows.map((row) => row.id)]);
    }
  };
  await queue.waitUntilReady();
  void forward();
}

export async function worker(env) {
  const write = singleWriter(new pg.Pool({ connectionString: env.DATABASE_URL, max: 24, idleTimeoutMillis: 0 }));
  const work = async (job) => void (await write(job.data));
  await new Worker(QUEUE, work, { connection: connectionTo(env), concurrency: CONCURRENCY }).waitUntilReady();
}

export async function bullmq(lab, database) {
  const env = { DATABASE_URL: database.url, REDIS_PORT: await freePort() };
  const program = await findTool('redis-server');
  // As BullMQ advises for production: an append-only file, synced each second, and no eviction.
  const settings = { bind: LOOPBACK, port: env.REDIS_PORT, dir: await lab.scratch(), appendonly: 'yes', save: '' };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const redis = new Child(program.path, args, { env: program.env });
  lab.defer(() => redis.end('SIGKILL'));
  await redis.waitFor(/Ready to accept/);
  const queue = new Queue(QUEUE, { connection: connectionTo(env) });
  lab.defer(() => queue.close());
  const outbox = throughOutbox(database);
  const start = (role) => startRole(lab, import.meta.url, role, env);
  return {
    ...outbox,
    processes: {
      relay: await start('relay'),
      worker: await start('worker'),
      [`Redis ${redis.output().match(/version=([\d.]+)/)?.[1]}`]: redis,
    },
    isEmpty: async () => (await outbox.isEmpty()) && (await queue.getJobCountByTypes('waiting', 'active')) === 0,
  };
}
