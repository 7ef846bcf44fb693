import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { KEPT_RUNS } from '../../services/janitor/pass.js';
import { BATCH_PAGES, BATCH_ROWS } from '../../services/janitor/sweep.js';
import { inDays, insertRows, times } from '../api/inbox.js';
import { createDatabase, type TestDatabase } from '../support/database.js';
import { runCli } from '../support/processes.js';

let database: TestDatabase;
let env: Record<string, string>;
beforeEach(async () => {
  database = await createDatabase();
  env = { DATABASE_URL: database.url };
});
afterEach(() => database.drop());

// A quarter of an hour to either side of each boundary.
const over = (days) => inDays(-days - 0.01);
const under = (days) => inDays(-days + 0.01);

const cli = (...flags) => runCli(['janitor', ...flags], { env });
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
  expect(deleted).toEqual({
    ...{ approval_notifications: 1, expiry_notifications: 1, sync_notifications: 1, system_notifications: 1 },
    ...{ no_recipient_payloads: 0, outcomes: 0, receipts: 0, skipped_recipients: 0, withdrawals: 0 },
  });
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

test('old receipts and runs go, and by default audit events never do', async () => {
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

const recordRetention = (rows) =>
  database.query(`INSERT INTO tb_category_retention (category, kept_days, kept_while_shown) VALUES ${rows}`);

/** Runs a dry run and a pass over these rows, and expects only those whose `event_id` begins with "kept" to stay. */
async function expectKept(rows) {
  await notify(rows);
  const dry = await pass('--dry-run');
  const { deleted } = await pass();
  const kept = rows.map((row) => row.event_id).filter((id) => id.startsWith('kept'));
  expect(await left('tb_notification')).toEqual(kept.sort());
  expect(dry.deleted).toEqual(deleted);
  return deleted;
}

const aroundDay = (category, days, row = {}) => [
  { event_id: `gone ${category} ${days}`, category, created_at: over(days), ...row },
  { event_id: `kept ${category} ${days}`, category, created_at: under(days), ...row },
];

test("with a team's catalog, each category is kept for the longer of its figure and the recorded one", async () => {
  env.CATALOG = fileURLToPath(new URL('catalog.mjs', import.meta.url));
  await recordRetention("('comment', 5, false), ('order', 60, false)");
  const deleted = await expectKept([
    ...aroundDay('comment', 10),
    ...aroundDay('order', 60),
    { event_id: 'kept for ever', category: 'contract', created_at: over(20_000) },
    { event_id: 'kept unknown', category: 'approval', created_at: over(20_000) },
  ]);
  expect(deleted).toMatchObject({ comment_notifications: 1, order_notifications: 1, contract_notifications: 0 });
});

test("without the team's catalog, or once it drops a category, nothing goes early and nothing stays for ever", async () => {
  await recordRetention("('approval', 900, false), ('comment', 10, false), ('reminder', 20, true)");
  const deleted = await expectKept([
    ...aroundDay('approval', 900),
    ...aroundDay('comment', 10),
    ...aroundDay('reminder', 20, { expires_at: inDays(-1) }),
    ...aroundDay('reminder', 3653),
    ...aroundDay('imported', 3653),
  ]);
  expect(deleted).toMatchObject({ comment_notifications: 1, reminder_notifications: 2, imported_notifications: 1 });
});

test('a category that nobody recorded is kept as long as the longest known, if that is over ten years', async () => {
  await recordRetention("('contract', 5000, false)");
  await expectKept(aroundDay('imported', 5000));
});

test('the walk reaches the due rows of every page, past pages that have none', async () => {
  await database.query('ALTER TABLE tb_notification SET (fillfactor = 10)');
  const row = (created_at) => ({ body: 'x'.repeat(500), created_at });
  await notify([row(over(365)), ...times(BATCH_PAGES * 2, row(under(365))), ...times(BATCH_PAGES + 1, row(over(365)))]);
  const [{ pages }] = await database.query("SELECT pg_relation_size('tb_notification') / 8192 AS pages");
  expect(Number(pages)).toBeGreaterThan(BATCH_PAGES * 3);
  expect((await pass()).deleted.approval_notifications).toBe(BATCH_PAGES + 2);
  expect(await left('tb_notification')).toHaveLength(BATCH_PAGES * 2);
});

test('skipped recipients go after a year, and audit events after AUDIT_RETENTION_DAYS', async () => {
  env.AUDIT_RETENTION_DAYS = '90';
  await database.query(
    "INSERT INTO tb_skipped_recipient VALUES ('account', '7', 'old', 'disabled', $1), ('account', '7', 'new', 'disabled', $2)",
    [over(365), under(365)],
  );
  await database.query(
    "INSERT INTO tb_audit_event (action, event_id, actor, created_at) VALUES ('trace', 'old', 'operator', $1), ('trace', 'new', 'operator', $2)",
    [over(90), under(90)],
  );
  expect((await pass()).deleted).toMatchObject({ skipped_recipients: 1, audit_events: 1 });
  expect([await left('tb_skipped_recipient'), await left('tb_audit_event')]).toEqual([['new'], ['new']]);
});

const withdraw = (subject, at) =>
  database.query(
    'INSERT INTO tb_withdrawal (subject, published_at, published_seq, recorded_at) VALUES ($1, $2, 1, $2)',
    [subject, at],
  );
const withdrawals = async () =>
  (await database.query('SELECT subject FROM tb_withdrawal ORDER BY 1')).map((row) => row.subject);

test('a withdrawal stays while an event that it hides can be retried or replayed', async () => {
  const kept = ['event dead letter', 'event recent', 'target dead.earlier 1', 'target dead.unknown 1'];
  // Those that are narrowed, or of any type.
  kept.push('event dead letter\x7f[]', 'target * 1\x7f[]', 'tenant 7\x7f[]');
  const gone = ['event forgotten', 'event forgotten\x7f[]', 'target dead.later 1', 'target none.dead 1'];
  for (const subject of [...kept, ...gone])
    await withdraw(subject, subject === 'event recent' ? under(365) : over(365));
  await record('dead letter', 'dead_letter', over(400));
  await database.query(
    `INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, payload, published_at)
     SELECT type, gen_random_uuid(), type, 'dead_letter', 5, 'bytes', published_at
     FROM unnest('{dead.earlier,dead.later,dead.unknown}'::text[], $1::timestamptz[]) AS dead (type, published_at)`,
    [[over(366), under(365), null]],
  );
  expect((await pass()).deleted.withdrawals).toBe(gone.length);
  expect(await withdrawals()).toEqual(kept.sort());
});

test.each(['stream_oldest_at', 'oldest_at'])('a withdrawal stays while a relay has an earlier %s', async (column) => {
  await withdraw('event before', over(500));
  await withdraw('event within', under(500));
  await database.query(`INSERT INTO tb_outbox_relay (outbox_id, name, ${column}) VALUES ('a', 'a', $1)`, [
    inDays(-500),
  ]);
  await pass();
  expect(await withdrawals()).toEqual(['event within']);
});
