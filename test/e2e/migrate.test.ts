import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.js';
import { runCli, spawnService } from '../support/processes.js';
import { startNats } from '../support/servers.js';
import { psql, shapeOf } from './schema.js';

async function emptyDatabase(encoding?: string) {
  const database = await createDatabase({ migrated: false, encoding });
  onTestFinished(() => database.drop());
  return {
    ...database,
    shape: () => shapeOf(database),
    migrate: (...args) => runCli(['migrate', ...args], { env: { DATABASE_URL: database.url } }),
  };
}

async function expectRelayStarts(env) {
  const nats = await startNats();
  const relay = spawnService('outbox-relay', { NATS_URL: nats.url, ...env });
  await relay.ready().finally(async () => {
    await relay.stop();
    await nats.stop();
  });
}

test('up, down one step at a time, and up again give the same schema', async () => {
  const database = await emptyDatabase();
  const applied = (await database.migrate()).stdout.match(/(?<=^Applied ).+/gm);
  const shape = await database.shape();
  expect(shape.join('\n')).toContain('public.tb_notification.recipient_id');
  expect((await database.migrate()).stdout).toBe('Nothing to do.\n');

  const question = expect.stringMatching(`revert ${applied.at(-1)}.*--yes`);
  expect(await database.migrate('down')).toMatchObject({ code: 1, stderr: question });
  expect(await database.shape()).toEqual(shape);
  for (const name of applied.toReversed()) {
    expect(await database.migrate('down', '--yes')).toMatchObject({ code: 0, stdout: `Reverted ${name}\n` });
  }
  expect(await database.shape()).toEqual([]);
  expect((await database.migrate('down', '--yes')).stdout).toBe('Nothing to do.\n');

  expect((await database.migrate('up')).code).toBe(0);
  expect(await database.shape()).toEqual(shape);
});

test('of two that start at once, one migrates and the other finds nothing to do', async () => {
  const database = await emptyDatabase();
  // Holding their lock makes them meet, however slowly either starts.
  const holder = await database.pool.connect();
  await holder.query(`BEGIN; SELECT pg_advisory_xact_lock(hashtext('belfry migrate'))`);
  const both = Promise.all([database.migrate(), database.migrate()]);
  const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
  await expect
    .poll(() => database.query(waiting))
    .toHaveLength(2)
    .finally(() => holder.release(true));
  const results = await both;
  expect(results.map(({ code, stdout }) => `${code} ${stdout.split(' ')[0]}`).sort()).toEqual([
    '0 Applied',
    '0 Nothing',
  ]);
});

test('the printed SQL needs no database, runs in one transaction, gives the same schema and satisfies the services', async () => {
  const [printed, migrated] = await Promise.all([emptyDatabase(), emptyDatabase()]);
  await migrated.migrate();
  await expect(expectRelayStarts({ DATABASE_URL: printed.url })).rejects.toThrow('belfry migrate');

  await psql(printed.url, (await runCli(['migrate', '--print'])).stdout);
  expect(await printed.shape()).toEqual(await migrated.shape());
  await expectRelayStarts({ DATABASE_URL: printed.url });
  expect((await printed.migrate()).stdout).toBe('Nothing to do.\n');

  await psql(printed.url, (await runCli(['migrate', 'down', '--print'])).stdout);
  expect(await printed.shape()).toEqual([]);
});

test('--outbox-only puts the outbox alone into another database and schema', async () => {
  const [own, business] = await Promise.all([emptyDatabase(), emptyDatabase()]);
  const env = { DATABASE_URL: own.url, OUTBOX_DATABASE_URL: business.url, OUTBOX_SCHEMA: 'Shop-events' };
  expect(await runCli(['migrate', '--outbox-only'], { env })).toMatchObject({ code: 0, stderr: '' });
  expect(await own.shape()).toEqual([]);
  const tables = await business.query('SELECT schemaname, relname FROM pg_stat_user_tables');
  expect(tables.filter((row) => row.schemaname !== 'Shop-events' || !row.relname.includes('outbox'))).toEqual([]);

  await business.query(`SELECT "Shop-events".belfry_publish('e1', 'system.alert', '{}')`);
  expect(await business.query('SELECT event_id FROM "Shop-events".tb_outbox_event')).toEqual([{ event_id: 'e1' }]);
  await own.migrate();
  await expectRelayStarts(env);
});

test("another's table of the same name stops it, and nothing changes", async () => {
  const database = await emptyDatabase();
  await database.query(`CREATE TABLE tb_notification AS SELECT 'theirs' AS note`);
  const shape = await database.shape();
  const { code, stderr } = await database.migrate();
  expect(code).toBe(1);
  expect(stderr).toMatch(/^belfry: .*tb_notification.*Belfry did not create it\.\n$/);
  expect((await database.migrate('down', '--yes')).stdout).toBe('Nothing to do.\n');
  expect(await database.shape()).toEqual(shape);
  expect(await database.query('SELECT note FROM tb_notification')).toEqual([{ note: 'theirs' }]);
});

test('a mistyped database is named, and not created', async () => {
  const database = await emptyDatabase();
  const { code, stderr } = await runCli(['migrate'], { env: { DATABASE_URL: `${database.url}_typo` } });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^belfry: DATABASE_URL .*_typo" does not exist\.\n$/);
  expect(await database.query(`SELECT FROM pg_database WHERE datname LIKE '%_typo'`)).toEqual([]);
});

test('down refuses a schema that a newer release has migrated, and up leaves it alone', async () => {
  const database = await emptyDatabase();
  await database.migrate();
  await database.query(`INSERT INTO belfry_migration (name) VALUES ('9999_later')`);
  const shape = await database.shape();
  const refusal = { code: 1, stderr: expect.stringMatching(/newer.*9999_later/) };
  expect(await database.migrate('down', '--yes')).toMatchObject(refusal);
  expect((await database.migrate()).stdout).toBe('Nothing to do.\n');
  expect(await database.shape()).toEqual(shape);
});

test.each(['LATIN1', 'EUC_CN'])(
  'a database in %s is refused, naming UTF8, but can hold an outbox',
  async (encoding) => {
    const database = await emptyDatabase(encoding);
    const refusal = { code: 1, stderr: expect.stringMatching(`${encoding}.*UTF8`) };
    expect(await database.migrate()).toMatchObject(refusal);
    expect(await database.shape()).toEqual([]);

    await database.query('CREATE TABLE belfry_migration (name text)');
    expect(await runCli(['janitor', '--once'], { env: { DATABASE_URL: database.url } })).toMatchObject(refusal);
    await expect(expectRelayStarts({ DATABASE_URL: database.url })).rejects.toThrow('UTF8');

    const own = await createDatabase();
    onTestFinished(() => own.drop());
    expect((await database.migrate('--outbox-only')).code).toBe(0);
    await expectRelayStarts({ DATABASE_URL: own.url, OUTBOX_DATABASE_URL: database.url });
  },
);
