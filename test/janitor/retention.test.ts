import { afterEach, beforeEach, expect, test } from 'vitest';
import { KEPT_RUNS } from '../../services/janitor/pass.js';
import { BATCH_ROWS } from '../../services/janitor/sweep.js';
import { inDays, insertRows, times } from '../api/inbox.js';
import { createDatabase, type TestDatabase } from '../support/database.js';
import { runCli } from '../support/processes.js';

let database: TestDatabase;
beforeEach(async () => {
  database = await createDatabase();
});
afterEach(() => database.drop());

// A quarter of an hour to either side of each boundary.
const over = (days) => inDays(-days - 0.01);
const under = (days) => inDays(-days + 0.01);

const cli = (...flags) => runCli(['janitor', ...flags], { env: { DATABASE_URL: database.url } });
const pass = async (flag = '--once') => JSON.parse((await cli(flag, '--json')).stdout);
const left = async (table, where = 'true') =>
  (await database.query(`SELECT event_id FROM ${table} WHERE ${where} ORDER BY 1`)).map((row) => row.event_id);
const notify = (rows) =>
  insertRows(
    database,
    rows.map((row) => ({ recipient_id: '7', ...row })),
  );
const record = (event_id, outcome, at) =>
  database.query(
    `INSERT INTO tb_event_outcome (event_id, digest, outcome, attempts, subject, payload, recorded_at)
     VALUES ($1, gen_random_uuid(), $2, 1, 'subject', 'bytes', $3)`,
    [event_id, outcome, at],
  );

test('each category is kept for its own time, and a reminder for as long as it is shown', async () => {
  const past = inDays(-1);
  await notify([
    { event_id: 'gone 1', category: 'approval', created_at: over(365) },
    { event_id: 'kept 1', category: 'approval', created_at: under(365), is_read: true },
    { event_id: 'gone 2', category: 'expiry', created_at: over(180), expires_at: past },
    { event_id: 'kept 2', category: 'expiry', created_at: under(180), expires_at: past },
    { event_id: 'kept 3', category: 'expiry', created_at: over(900), expires_at: inDays(0.01) },
    { event_id: 'kept 4', category: 'expiry', created_at: over(900) },
    { event_id: 'gone 3', category: 'sync', created_at: over(180), expires_at: past },
    { event_id: 'kept 5', category: 'sync', created_at: under(180), expires_at: past },
    { event_id: 'gone 4', category: 'system', created_at: over(365), expires_at: inDays(10) },
    { event_id: 'kept 6', category: 'system', created_at: under(365), expires_at: past },
  ]);
  const { deleted } = await pass();
  expect(await left('tb_notification')).toEqual([1, 2, 3, 4, 5, 6].map((n) => `kept ${n}`));
  expect(Object.values(deleted)).toEqual([1, 1, 1, 1, 0, 0, 0]);
  expect(await database.query('SELECT deleted FROM tb_janitor_run')).toEqual([{ deleted }]);
});

test('an outcome goes only when it is old, finished and without notifications', async () => {
  for (const outcome of ['delivered', 'no_recipient', 'discarded', 'dead_letter', 'retrying']) {
    await record(outcome, outcome, over(365));
  }
  await record('recent', 'delivered', under(365));
  await record('shown', 'delivered', over(400));
  await notify([{ event_id: 'shown', category: 'expiry', created_at: over(400), expires_at: inDays(1) }]);
  await pass();
  expect(await left('tb_event_outcome', 'payload IS NOT NULL')).toEqual(['dead_letter', 'recent', 'retrying', 'shown']);
  expect(await left('tb_event_outcome')).toHaveLength(4);
});

test('an outcome stays while the stream may hold its event, by the latest heartbeat', async () => {
  await record('before', 'delivered', over(500));
  await record('within', 'delivered', under(500));
  await database.query(
    `INSERT INTO tb_outbox_relay (outbox_id, name, heartbeat_at, stream_oldest_at)
     VALUES ('live', 'live', now(), $1), ('dead', 'dead', now() - interval '1 day', $2)`,
    [inDays(-500), inDays(-900)],
  );
  await pass();
  expect(await left('tb_event_outcome')).toEqual(['within']);
});

test('an event that reached nobody keeps its bytes for 30 days, and its outcome after that', async () => {
  await record('old', 'no_recipient', over(30));
  await record('replayable', 'no_recipient', under(30));
  await pass();
  expect(await left('tb_event_outcome', 'payload IS NULL AND subject IS NULL')).toEqual(['old']);
  expect(await left('tb_event_outcome', 'payload IS NOT NULL AND subject IS NOT NULL')).toEqual(['replayable']);
});

test('old receipts and runs go, and audit events never do', async () => {
  await database.query(
    `INSERT INTO tb_outbox_receipt (outbox_id, row_ids, row_uids, created_at)
     VALUES ('old', '', '', $1), ('new', '', '', $2)`,
    [over(7), under(7)],
  );
  await database.query(`
    INSERT INTO tb_audit_event (action, event_id, actor, created_at) VALUES ('trace', 'e', 'operator', '2001-01-01');
    INSERT INTO tb_janitor_run (started_at, deleted) SELECT now(), '{}' FROM generate_series(1, ${KEPT_RUNS + 5})`);
  await pass();
  expect(await database.query('SELECT outbox_id FROM tb_outbox_receipt')).toEqual([{ outbox_id: 'new' }]);
  expect(await left('tb_audit_event')).toEqual(['e']);
  expect(await database.query('SELECT count(*)::int FROM tb_janitor_run')).toEqual([{ count: KEPT_RUNS }]);
});

test('a dry run changes nothing, and counts what the pass then deletes', async () => {
  const rows = BATCH_ROWS * 2 + 7;
  await notify([...times(rows - 1, { created_at: over(400) }), { event_id: 'e', created_at: over(401) }]);
  await record('e', 'delivered', over(401));
  await record('nobody', 'no_recipient', over(401));
  const dry = await pass('--dry-run');
  expect(dry.deleted).toMatchObject({ approval_notifications: rows, outcomes: 2, no_recipient_payloads: 1 });
  expect((await cli('--once', '--dry-run')).stdout).toMatch(new RegExp(`^Would delete:\n +${rows}  approval`));
  expect(await left('tb_notification')).toHaveLength(rows);
  expect(await database.query('SELECT FROM tb_janitor_run')).toEqual([]);
  expect((await pass()).deleted).toEqual(dry.deleted);
});

test('two janitors delete each row once between them, and wait for no lock', async () => {
  const [locked] = await notify(times(BATCH_ROWS * 3, { created_at: over(365) }));
  const holder = await database.pool.connect();
  await holder.query(`BEGIN; SELECT FROM tb_notification WHERE id = ${locked} FOR UPDATE`);
  const [first, second] = await Promise.all([pass(), pass()]);
  holder.release(true);
  expect(first.deleted.approval_notifications + second.deleted.approval_notifications).toBe(BATCH_ROWS * 3 - 1);
  expect(await database.query('SELECT id FROM tb_notification')).toEqual([{ id: locked }]);
});
