// Jobs added in the business transaction, then fetched, written and deleted in batches. Deleting costs it less than completing.
import { setTimeout as pause } from 'node:timers/promises';
import { PgBoss } from 'pg-boss';
import { batchWriter } from '../drain/write.js';
import { startRole } from './role.js';

const QUEUE = 'events';

export async function worker(env) {
  const [batchSize, workers] = env.BATCHES.split('x').map(Number);
  const write = batchWriter(env);
  const boss = await new PgBoss(env.DATABASE_URL).start();
  await boss.createQueue(QUEUE);
  // `work` would rest for half a second when idle.
  const work = async () => {
    for (;;) {
      const jobs = await boss.fetch(QUEUE, { batchSize });
      if (jobs.length === 0) {
        await pause(50);
        continue;
      }
      await write(jobs.map((job) => job.data));
      await boss.deleteJob(
        QUEUE,
        jobs.map((job) => job.id),
      );
    }
  };
  for (let started = 0; started < workers; started++) void work();
}

/** pg-boss with these settings: the jobs in a batch, an `x`, and the batches in progress at once. */
export const pgBoss = (batches) => async (lab, database) => {
  const child = await startRole(lab, import.meta.url, 'worker', { DATABASE_URL: database.url, BATCHES: batches });
  const producer = await new PgBoss({ connectionString: database.url, supervise: false, schedule: false }).start();
  lab.defer(() => producer.stop({ graceful: false }));
  return {
    processes: { worker: child },
    table: 'pgboss.job',
    add(session, events) {
      const db = { executeSql: (text, values) => session.query(text, values) };
      return producer.insert(
        QUEUE,
        events.map((data) => ({ data })),
        { db },
      );
    },
    isEmpty: () => database.value('SELECT NOT EXISTS (SELECT FROM pgboss.job WHERE name = $1)', [QUEUE]),
  };
};
