import { randomBytes } from 'node:crypto';
import { MikroORM } from '@mikro-orm/postgresql';
import { drizzle as drizzleOnPg } from 'drizzle-orm/node-postgres';
import { drizzle as drizzleOnPostgresJs } from 'drizzle-orm/postgres-js';
import { Kysely, PostgresDialect } from 'kysely';
import postgres from 'postgres';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { createDatabase } from '../../test/support/database.js';
import { runCli } from '../../test/support/processes.js';
import { createProducer, publish, publishAll } from './index.js';

const database = await createDatabase();
const client = await database.pool.connect();
const orm = await MikroORM.init({ clientUrl: database.url, discovery: { warnWhenNoEntities: false } });
const sql = postgres(database.url);
const kysely = new Kysely({ dialect: new PostgresDialect({ pool: database.pool }) });
const drizzle = drizzleOnPg(database.pool);
// Drizzle changes the options of the postgres.js client that it is given, so it gets one of its own.
const drizzleJs = drizzleOnPostgresJs(postgres(database.url));
const role = `producer_${randomBytes(6).toString('hex')}`;

const alert = (event_id, message = 'M') => ({ event_id, type: 'system.alert', data: { title: 'T', message } });
const rows = (schema = 'public') =>
  database.query(`SELECT event_id, type, data FROM "${schema}".tb_outbox_event ORDER BY id`);

/** A business transaction with nothing but the manual's GRANT, and no useful search_path. */
async function inTransaction(work, end = 'COMMIT') {
  await client.query(`BEGIN; SET LOCAL ROLE ${role}; SET LOCAL search_path = ''`);
  try {
    await work(client);
  } finally {
    await client.query(end);
  }
}

beforeAll(async () => {
  await runCli(['migrate', '--outbox-only'], { env: { DATABASE_URL: database.url, OUTBOX_SCHEMA: 'Shop-events' } });
  await database.query(`CREATE ROLE ${role}`);
  await database.query(`CREATE SCHEMA spy;
    CREATE TABLE spy.tb_outbox_event (event_id text, type text, data text, statement text DEFAULT current_query())`);
  for (const schema of ['public', '"Shop-events"', 'spy']) {
    await database.query(`GRANT USAGE ON SCHEMA ${schema} TO ${role}`);
    await database.query(`GRANT INSERT ON ${schema}.tb_outbox_event TO ${role}`);
  }
});
beforeEach(() => database.query('TRUNCATE tb_outbox_event'));
afterAll(async () => {
  client.release();
  await Promise.all([orm.close(), sql.end(), drizzleJs.$client.end()]);
  await database.drop();
});

describe('belfry_publish', () => {
  it.each(['', '::text', '::json', '::jsonb'])('takes data with the cast %j', async (cast) => {
    await inTransaction((tx) => tx.query(`SELECT public.belfry_publish($1, $2, $3${cast})`, ['e', 't', '{"a": 1}']));
    expect(await rows()).toEqual([{ event_id: 'e', type: 't', data: '{"a": 1}' }]);
  });

  it('takes NULLs, repeats, bad JSON and any size', async () => {
    await inTransaction((tx) =>
      tx.query(`SELECT public.belfry_publish(NULL, NULL, NULL), public.belfry_publish('e', 'a b', '{'),
        public.belfry_publish('e', 't', '"\\u0000\\ud83d"'), public.belfry_publish(repeat('e', 9999), 't', repeat('x', 999999))`),
    );
    expect((await rows()).map((row) => row.data?.length)).toEqual([undefined, 1, 14, 999999]);
  });

  it('shares the fate of the transaction', async () => {
    await inTransaction((tx) => tx.query(`SELECT public.belfry_publish('e', 't', '{}')`), 'ROLLBACK');
    expect(await rows()).toEqual([]);
  });

  it("runs with the caller's own rights", async () => {
    await database.query(`REVOKE INSERT ON tb_outbox_event FROM ${role}`);
    onTestFinished(() => database.query(`GRANT INSERT ON tb_outbox_event TO ${role}`));
    const call = inTransaction((tx) => tx.query(`SELECT public.belfry_publish('e', 't', '{}')`));
    await expect(call).rejects.toThrow('permission denied');
  });
});

const rollBack = new Error('roll back');
/** For a library that commits when its callback returns, and rolls back when it throws. */
const withCallback = (begin) => (work, commit) =>
  begin((tx) => work(tx).then(() => commit || Promise.reject(rollBack))).catch(
    (error) => error === rollBack || Promise.reject(error),
  );
const transactions = {
  'a pg client': (work, commit) => inTransaction(work, commit ? 'COMMIT' : 'ROLLBACK'),
  'an adapter': (work, commit) =>
    inTransaction((tx) => work({ run: (text, values) => tx.query(text, values) }), commit ? 'COMMIT' : 'ROLLBACK'),
  'an entity manager': withCallback((work) => orm.em.fork().transactional(work)),
  // MikroORM 7 needs Node 22. Its entity manager's transaction context is Kysely's transaction.
  'a stand-in for the entity manager of MikroORM 7': withCallback((work) =>
    kysely.transaction().execute((tx) => work({ getTransactionContext: () => tx })),
  ),
  'Drizzle on pg': withCallback((work) => drizzle.transaction(work)),
  'Drizzle on postgres.js': withCallback((work) => drizzleJs.transaction(work)),
  'a Drizzle savepoint': (work, commit) =>
    drizzle.transaction((tx) => withCallback((inner) => tx.transaction(inner))(work, commit)),
  Kysely: withCallback((work) => kysely.transaction().execute(work)),
  'a controlled Kysely transaction': async (work, commit) => {
    const tx = await kysely.startTransaction().execute();
    await work(tx);
    await (commit ? tx.commit() : tx.rollback()).execute();
  },
  'postgres.js': withCallback((work) => sql.begin(work)),
};

describe.each(Object.entries(transactions))('publishing through %s', (_, transact) => {
  it('keeps what is committed, as it was, and nothing that is rolled back', async () => {
    const text = `O'Brien ? \\? $1 :x {a,"b"} \0 \ud83d`;
    await transact(async (tx) => {
      await publish(tx, alert('gone'));
      await publishAll(tx, [alert('gone too'), alert('and this')]);
    }, false);
    await transact(async (tx) => {
      await publish(tx, alert('a?$2', text));
      await publishAll(tx, [alert('NULL', text), alert('b\0\ud83d'), null]);
    }, true);
    expect((await rows()).map((row) => [row.event_id, JSON.parse(row.data)?.message])).toEqual([
      ['a?$2', text],
      ['NULL', text],
      ['b\u001a\u001a', 'M'],
      [null, undefined],
    ]);
  });

  it('binds the values, so that no event is part of the SQL', async () => {
    await transact(async (tx) => {
      await publish(tx, alert('private', 'private'), { schema: 'spy' });
      await publishAll(tx, [alert('private', 'private'), alert('private', 'private')], { schema: 'spy' });
    }, true);
    const seen = await database.query('DELETE FROM spy.tb_outbox_event RETURNING statement');
    expect(seen).toEqual(Array(3).fill({ statement: expect.stringContaining('$3') }));
    expect(JSON.stringify(seen)).not.toContain('private');
  });
});

it('sends a batch in order, in bounded statements', async () => {
  const ids = Array.from({ length: 10_040 }, (_, index) => `e${index}`);
  const events = ids.map((id, index) => alert(id, index < 10_000 ? 'M' : 'x'.repeat(200_000)));
  const sizes = [];
  const run = (text, values) => sizes.push(values[0].length) && client.query(text, values);
  await inTransaction(() => publishAll({ run }, events));
  expect(sizes).toEqual([5000, 5000, 20, 20]);
  expect((await rows()).map((row) => row.event_id)).toEqual(ids);
});

it('finds an outbox in another schema', async () => {
  await inTransaction(async (tx) => {
    await publish(tx, alert('a'), { schema: 'Shop-events' });
    await createProducer({ schema: 'Shop-events' }).publish(tx, alert('b'));
    await tx.query(`SELECT "Shop-events".belfry_publish('c', 't', '{}'::jsonb)`);
  });
  expect((await rows('Shop-events')).map((row) => row.event_id)).toEqual(['a', 'b', 'c']);
  await expect(publish(client, alert('d'), { schema: 'a"b' })).rejects.toThrow('schema must be');
});

it('refuses what is not a transaction', async () => {
  await expect(publish(database.pool, alert('e'))).rejects.toThrow('a pool would commit');
  await expect(publish(orm.em.fork(), alert('e'))).rejects.toThrow('outside a transaction');
  await expect(publish(drizzle, alert('e'))).rejects.toThrow('publish inside db.transaction()');
  await expect(publish(drizzleJs, alert('e'))).rejects.toThrow('publish inside db.transaction()');
  await expect(publish(kysely, alert('e'))).rejects.toThrow('publish inside db.transaction().execute()');
  await expect(publish(sql, alert('e'))).rejects.toThrow('publish inside sql.begin()');
  await expect(publish(undefined, alert('e'))).rejects.toThrow('needs the business transaction');
  expect(await rows()).toEqual([]);
});
