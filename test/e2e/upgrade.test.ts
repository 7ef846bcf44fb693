import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.js';
import { apiData, count, locksOn, recipientsOf, report } from '../support/events.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { runCli, spawnCli } from '../support/processes.js';
import { ROOT } from '../support/run.js';
import { startStack } from '../support/stack.js';
import { psql, shapeOf } from './schema.js';

const BUILDING = `pg_stat_activity WHERE datname = current_database() AND query ~ '^CREATE INDEX CONC' AND wait_event_type = 'Lock'`;
const OLD_SNAPSHOT = 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1';

async function restored(version = '0.1.0') {
  const database = await createDatabase({ migrated: false });
  onTestFinished(() => database.drop());
  await psql(database.url, readFileSync(new URL(`fixtures/belfry-${version}.sql`, import.meta.url), 'utf8'));
  return database;
}

async function expectCurrentSchema(database) {
  const fresh = await createDatabase();
  onTestFinished(() => fresh.drop());
  expect(await shapeOf(database)).toEqual(await shapeOf(fresh));
}

function startMigrate(url: string) {
  const migrate = spawnCli(['migrate'], { env: { DATABASE_URL: url } });
  onTestFinished(() => void migrate.end('SIGKILL'));
  return migrate;
}

/** Migrates a dump, sees that no row has changed, and starts the services on it until its backlog is written. */
async function upgrade(version: string, env = {}) {
  const database = await restored(version);
  const tables = await database.query(`
    SELECT table_name AS name, string_agg(column_name, ', ') AS columns FROM information_schema.columns
    WHERE table_schema = 'public' AND table_name ~ '^tb_' GROUP BY 1`);
  const contents = () =>
    Promise.all(tables.map(({ name, columns }) => database.query(`SELECT (${columns})::text FROM ${name} ORDER BY 1`)));
  const before = await contents();
  expect(await runCli(['migrate'], { env: { DATABASE_URL: database.url } })).toMatchObject({ code: 0, stderr: '' });
  expect(await contents()).toEqual(before);
  await expectCurrentSchema(database);

  // The clock of this machine may be behind that of the dump.
  await database.query(`UPDATE tb_event_outcome SET due_at = now() WHERE outcome = 'retrying'`);
  await database.query("UPDATE tb_outbox_relay SET heartbeat_at = '2000-01-01', leased_until = '2000-01-01'");
  const stack = { ...(await startStack({ env: { DATABASE_URL: database.url, ...env } })), database };
  onTestFinished(() => stack.stop());
  await expect.poll(() => count(stack, 'tb_outbox_event')).toBe(0);
  // The outbox has a new id here, and its old one is not left behind as a silent outbox.
  expect((await report(stack, 'status')).outboxes).toMatchObject([{ relay: 'alive' }]);
  return stack;
}

test('what 0.1.0 stored migrates whole, and its backlog, retry and dead letter are then delivered', async () => {
  const stack = await upgrade('0.1.0');
  expect(await stack.cli(['replay', 'dead'])).toMatchObject({ code: 0 });
  const expected = {
    'in-stream': ['7'],
    'backlog-role': ['1', '2'],
    'backlog-shop': ['1', '2'],
    retry: ['4'],
    dead: ['5'],
    unread: ['7'],
  };
  for (const [eventId, recipients] of Object.entries(expected)) {
    await expect.poll(() => recipientsOf(stack, eventId), { message: eventId }).toEqual(recipients);
  }
  expect((await apiData(stack, 7)).items.map((item) => item.is_read).sort()).toEqual([false, false, true]);
});

test('what 0.2.0 stored migrates whole, and its threads, mutes, withdrawals, groups and erasure still hold', async () => {
  const stack = await upgrade('0.2.0', { CATALOG: `${ROOT}/test/support/notes-catalog.mjs`, LOCALE: 'en' });
  await expect.poll(() => count(stack, "tb_event_outcome WHERE outcome = 'retrying'")).toBe(0);
  const rows = await stack.database.query(`
    SELECT concat_ws(' ', event_id, recipient_id, title, CASE WHEN muted THEN 'muted' END,
      CASE WHEN withdrawn_at IS NOT NULL THEN 'withdrawn' END) AS line
    FROM tb_notification WHERE event_id ~ 'backlog|retry|in-stream' ORDER BY event_id, recipient_id`);
  expect(rows.map((row) => row.line)).toEqual([
    'backlog 1 Notiz',
    'backlog 2 Note muted',
    'backlog-withdrawn 1 Notiz withdrawn',
    'hidden-retry 5 Note withdrawn',
    'in-stream 6 Note',
    'retry 5 Note',
  ]);
  expect((await apiData(stack, 2, '?threaded=true')).items).toMatchObject([{ thread: { count: 3, unread: 0 } }]);
  expect(await apiData(stack, 2, '/preferences')).toMatchObject({ muted_types: ['note.open'] });
  expect(await report(stack, 'dead-letters', 'list')).toMatchObject([{ event_id: 'dead' }]);
  expect(await report(stack, 'directory', 'show', '--account', 'erased')).toMatchObject({ erased: true });
});

test('a migration that waits behind a backup lets reads pass, says so, and ends after the backup', async () => {
  const database = await restored();
  const endBackup = await database.hold('LOCK tb_notification IN ACCESS SHARE MODE');
  const migrate = startMigrate(database.url);
  const waiting = `${locksOn('tb_notification')} AND NOT granted`;
  await expect.poll(() => count({ database }, waiting)).toBe(1);
  // Behind a migration that keeps waiting, this would fail.
  await database.query(`SET lock_timeout = '20s'; SELECT FROM tb_notification`);
  await migrate.waitFor(/needs a table.*backup/);
  endBackup();
  await migrate.succeeded();
  await expectCurrentSchema(database);
});

test('writes go on while an index is built, and a build that was interrupted is made again', async () => {
  const database = await restored();
  const endSnapshot = await database.hold(OLD_SNAPSHOT);
  const interrupted = startMigrate(database.url);
  await expect.poll(() => count({ database }, BUILDING)).toBe(1);
  await database.query(`SET lock_timeout = '20s'; UPDATE tb_notification SET title = title`);
  await interrupted.end('SIGKILL');
  await database.query(`SELECT pg_terminate_backend(pid, 20000) FROM ${BUILDING}`);
  expect(await count({ database }, 'pg_index WHERE NOT indisvalid')).toBe(1);
  endSnapshot();
  await startMigrate(database.url).succeeded();
  await expectCurrentSchema(database);
});

test('a migrator that has lost its lock stops before the next migration, and says so', async () => {
  const database = await restored();
  const endSnapshot = await database.hold(OLD_SNAPSHOT);
  const migrate = startMigrate(database.url);
  await expect.poll(() => count({ database }, BUILDING)).toBe(1);
  await database.query(`
    SELECT pg_terminate_backend(pid, 30000) FROM pg_locks
    WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`);
  endSnapshot();
  await expect(migrate.succeeded()).rejects.toThrow(/lost its lock.*run it again/);
  await startMigrate(database.url).succeeded();
  await expectCurrentSchema(database);
});

test('through PgBouncer, a second migrator waits while the first builds an index', async () => {
  const database = await restored();
  const pooler = await startPgBouncer(database.url);
  onTestFinished(() => void pooler.stop());
  const endSnapshot = await database.hold(OLD_SNAPSHOT);
  const first = startMigrate(pooler.url);
  await expect.poll(() => count({ database }, BUILDING)).toBe(1);
  const second = startMigrate(pooler.url);
  await second.waitFor(/Another "belfry migrate" is running/);
  endSnapshot();
  await Promise.all([first.succeeded(), second.succeeded()]);
  expect(second.output()).toContain('Nothing to do.');
  await expectCurrentSchema(database);
});

test("an index is built although that takes longer than the database's statement_timeout", async () => {
  const database = await restored();
  const endSnapshot = await database.hold(OLD_SNAPSHOT);
  await database.query(`ALTER DATABASE ${new URL(database.url).pathname.slice(1)} SET statement_timeout = '1s'`);
  const migrate = startMigrate(database.url);
  const slow = `pg_stat_activity WHERE datname = current_database() AND query ~ '^(CREATE|DROP) INDEX CONC' AND query_start < now() - interval '2 s'`;
  await expect.poll(() => count({ database }, slow)).toBe(1);
  endSnapshot();
  await migrate.succeeded();
  await expectCurrentSchema(database);
});
