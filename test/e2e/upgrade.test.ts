import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.js';
import { count, recipientsOf } from '../support/events.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { runCli, spawnCli } from '../support/processes.js';
import { startStack } from '../support/stack.js';
import { psql, shapeOf } from './schema.js';

const DUMP = readFileSync(new URL('fixtures/belfry-0.1.0.sql', import.meta.url), 'utf8');
const BUILDING = `pg_stat_activity WHERE datname = current_database() AND query ~ '^CREATE INDEX CONC' AND wait_event_type = 'Lock'`;
const OLD_SNAPSHOT = 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1';

async function restored() {
  const database = await createDatabase({ migrated: false });
  onTestFinished(() => database.drop());
  await psql(database.url, DUMP);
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

test('what 0.1.0 stored migrates whole, and its backlog, retry and dead letter are then delivered', async () => {
  const database = await restored();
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
  await database.query('DELETE FROM tb_outbox_relay WHERE heartbeat_at > now()');
  const stack = { ...(await startStack({ env: { DATABASE_URL: database.url } })), database };
  onTestFinished(() => stack.stop());
  await expect.poll(() => count(stack, 'tb_outbox_event')).toBe(0);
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
  const headers = { authorization: `Bearer ${await stack.token('account', 7)}` };
  const { data } = await (await fetch(`${stack.apiUrl}/api/admin/notifications`, { headers })).json();
  expect(data.items.map((item) => item.is_read).sort()).toEqual([false, false, true]);
});

test('a migration that waits behind a backup lets reads pass, says so, and ends after the backup', async () => {
  const database = await restored();
  const endBackup = await database.hold('LOCK tb_notification IN ACCESS SHARE MODE');
  const migrate = startMigrate(database.url);
  const waiting = `pg_locks WHERE NOT granted AND relation = 'tb_notification'::regclass`;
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
