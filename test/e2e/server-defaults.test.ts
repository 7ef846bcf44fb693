// Belfry on a database whose own settings are not PostgreSQL's defaults.
import { expect, onTestFinished, test } from 'vitest';
import { Database, prepared } from '../../shared/postgres/client/database.js';
import { Settings } from '../../shared/runtime/settings.js';
import { createDatabase, type TestDatabase } from '../support/database.js';
import { apiData, recipientsOf, refund, report } from '../support/events.js';
import { runCli } from '../support/processes.js';
import { startStack } from '../support/stack.js';

const UNUSUAL_FORMATS = {
  DateStyle: 'SQL, DMY',
  IntervalStyle: 'iso_8601',
  bytea_output: 'escape',
  extra_float_digits: '-15',
  TimeZone: 'Asia/Kathmandu',
};

async function setDefaults(database: TestDatabase, settings: Record<string, string>): Promise<void> {
  for (const [name, value] of Object.entries(settings)) {
    await database.query(`ALTER DATABASE ${new URL(database.url).pathname.slice(1)} SET ${name} = '${value}'`);
  }
}

async function emptyDatabase(defaults: Record<string, string>): Promise<TestDatabase> {
  const database = await createDatabase({ migrated: false });
  onTestFinished(() => database.drop());
  await setDefaults(database, defaults);
  return database;
}

/** The row that the SQL gives under these defaults, by each of the four ways to send it. */
async function answers(defaults: Record<string, string>, sql: string) {
  const database = new Database(new Settings({ DATABASE_URL: (await emptyDatabase(defaults)).url }));
  const ways = [sql, prepared(sql), prepared(`${sql} `, { fixedPlan: true })].map((each) => database.query(each));
  const rows = await Promise.all([...ways, database.transaction((em) => em.execute(sql))]);
  await database.close();
  return rows.flat();
}

test.each([
  ['off', 'on'],
  ['local', 'local'],
  ['remote_apply', 'remote_apply'],
])('where synchronous_commit is %s, Belfry commits with %s', async (synchronous_commit, used) => {
  const rows = await answers({ synchronous_commit }, `SELECT current_setting('synchronous_commit') AS used`);
  expect(rows).toEqual(Array(4).fill({ used }));
});

test('the migrator commits durably', async () => {
  const database = await emptyDatabase({ synchronous_commit: 'off' });
  await database.query(`CREATE TABLE belfry_migration (
    id serial, name text, executed_at timestamptz, used text DEFAULT current_setting('synchronous_commit'))`);
  // The outbox goes first, so that the rest is an upgrade, which runs some migrations outside a transaction.
  const env = { DATABASE_URL: database.url };
  for (const args of [['migrate', '--outbox-only'], ['migrate']]) expect((await runCli(args, { env })).code).toBe(0);
  expect(await database.query('SELECT DISTINCT used FROM belfry_migration')).toEqual([{ used: 'on' }]);
});

test('times, intervals, bytes and fractions are read alike whatever the formats of the database', async () => {
  const sql = `SELECT timestamp '2031-05-02 03:04:05.678901' AS time, interval '90 minutes' AS span,
    'a'::bytea::text AS bytes, 1234567890.123456::float8 AS fraction`;
  const row = { time: '2031-05-02 03:04:05.678901', span: '01:30:00', bytes: '\\x61', fraction: 1234567890.123456 };
  expect(await answers(UNUSUAL_FORMATS, sql)).toEqual(Array(4).fill(row));
});

test('under those formats an event is delivered, listed with its time, and the status is clean', async () => {
  const database = await createDatabase();
  onTestFinished(() => database.drop());
  await setDefaults(database, UNUSUAL_FORMATS);
  const stack = { ...(await startStack({ env: { DATABASE_URL: database.url } })), database };
  onTestFinished(() => stack.stop());
  const { event_id, type, data } = refund('first');
  await database.query('SELECT belfry_publish($1, $2, $3::json)', [event_id, type, data]);
  await expect.poll(() => recipientsOf(stack, 'first')).toEqual(['7']);

  const { items } = await apiData(stack, 7);
  expect(Math.abs(Date.now() - Date.parse(items[0].created_at))).toBeLessThan(10 * 60_000);
  await expect.poll(async () => (await report(stack, 'status')).problems).toEqual([]);
});

test.each([
  'postgres://belfry:secret@127.0.0.1:1,127.0.0.1:2/belfry',
  'postgres://belfry:secret@localhost,localhost/belfry?target_session_attrs=read-write',
  'postgres:///belfry?host=localhost,localhost',
])('a URL with several hosts is refused for that: %s', (DATABASE_URL) => {
  expect(() => new Database(new Settings({ DATABASE_URL }))).toThrow(/^DATABASE_URL names several hosts/);
});

test('a comma in a password is not taken for a second host', async () => {
  const database = await emptyDatabase({});
  const login = await database.createLogin();
  await database.query(`ALTER ROLE ${login.name} PASSWORD 'a,b'`);
  const client = new Database(new Settings({ DATABASE_URL: login.url.replace(/:\w+@/, ':a,b@') }));
  expect(await client.query('SELECT 1 AS one').finally(() => client.close())).toEqual([{ one: 1 }]);
});
