// How long commands wait. No service runs: each test plays the relay and the writer, and moves the clock.
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openOutbox } from '../../shared/outbox/outbox.js';
import { Database } from '../../shared/postgres/client/database.js';
import { Settings } from '../../shared/runtime/settings.js';
import { createDatabase, type TestDatabase } from '../support/database.js';
import { count, locksOn, publishMany } from '../support/events.js';
import { type CliResult, runCli } from '../support/processes.js';
import { freePort } from '../support/servers.js';

const ALIVE = "now() + interval '1 hour'";

let database: TestDatabase;
let skippedMs: number;

beforeEach(async () => {
  database = await createDatabase();
  const connection = new Database(new Settings({ DATABASE_URL: database.url }));
  const { id } = await openOutbox(connection, 'public').finally(() => connection.close());
  await database.query(`
    INSERT INTO tb_outbox_relay (outbox_id, name, heartbeat_at) VALUES ('${id}', 'own', ${ALIVE});
    UPDATE tb_stream_checkpoint SET recorded_at = ${ALIVE};
    INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, recipients)
    VALUES ('wrong', gen_random_uuid(), 'refund.approved', 'delivered', 1, 1)`);
  skippedMs = 0;
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs);
  onTestFinished(() => clock.mockRestore());
});
afterEach(() => database.drop());

/** A command that is running. It has a `result` once it has ended. */
interface Running {
  result?: CliResult;
}

async function start(line: string): Promise<Running> {
  const env = { DATABASE_URL: database.url, NATS_URL: `nats://127.0.0.1:${await freePort()}` };
  const running: Running = {};
  void runCli(line.split(' '), { env, input: 'account_id,enabled\n1,t\n' }).then((result) => {
    running.result = result;
  });
  return running;
}

/** Runs a statement, and skips 40 seconds, just as the command is about to read the table again. */
async function atNextLook(running: Running, table: string, statement = ''): Promise<void> {
  const client = await database.pool.connect();
  try {
    await client.query(`BEGIN; LOCK ${table}`);
    await vi.waitUntil(() => running.result ?? count({ database }, `${locksOn(table)} AND NOT granted`), 45_000);
    expect(running.result).toBeUndefined();
    await client.query(statement);
    skippedMs += 40_000;
  } finally {
    await client.query('COMMIT').finally(() => client.release());
  }
}

const WITHDRAW = 'withdraw --type refund.approved --since 1h --yes';
const SYNC = 'directory sync --accounts - --yes --taken-at 2020-01-01T00:00Z';
const WRITE_OLDEST = 'DELETE FROM tb_outbox_event WHERE id = (SELECT min(id) FROM tb_outbox_event)';
const WRITE_OTHERS = 'UPDATE tb_stream_checkpoint SET stream_seq = stream_seq + 1';
const WRITE_ALL = `
  INSERT INTO tb_event_outcome (event_id, digest, outcome, attempts)
  SELECT event_id, gen_random_uuid(), 'delivered', 1 FROM tb_outbox_event;
  INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles) VALUES ('account', '1', 0, true, false, '{}');
  DELETE FROM tb_outbox_event`;

/** Starts a command whose event comes after three others. */
async function startBehindBacklog(line: string): Promise<Running> {
  await publishMany({ database }, 'earlier-', 3);
  const running = await start(line);
  await expect.poll(() => count({ database }, 'tb_outbox_event')).toBe(4);
  return running;
}

test.each([WITHDRAW, SYNC, 'erase --account 1 --yes'])(
  '%s waits for over a minute behind a backlog that moves, in its outbox and then in the stream',
  async (line) => {
    const running = await startBehindBacklog(line);
    for (let step = 0; step < 3; step++) await atNextLook(running, 'tb_outbox_event', WRITE_OLDEST);
    await atNextLook(running, 'tb_outbox_event', 'UPDATE tb_outbox_event SET stream_seq = 100');
    for (let step = 0; step < 3; step++) await atNextLook(running, 'tb_outbox_event', WRITE_OTHERS);
    await atNextLook(running, 'tb_outbox_event', WRITE_ALL);
    await expect.poll(() => running.result).toMatchObject({ code: 0 });
  },
);

test('it gives up on an outbox that does not reach the stream, although other events are written', async () => {
  const running = await startBehindBacklog(WITHDRAW);
  await expect
    .poll(async () => {
      await database.query(WRITE_OTHERS);
      skippedMs += 40_000;
      return running.result;
    })
    .toMatchObject({ code: 1, stderr: expect.stringContaining('No event has moved for a minute') });
});
