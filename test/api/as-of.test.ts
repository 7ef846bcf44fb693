import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '../../shared/local-servers/programs.js';
import { createDatabase } from '../support/database.js';
import { spawnService } from '../support/processes.js';
import { tempFolder } from '../support/run.js';
import { initPostgres } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { begin, inDays, insertRows, signIn, times, useApi } from './inbox.js';

const api = useApi();
const asOf = async (user) => (await user.get()).data.as_of;
const readAll = async (user, as_of) => (await user.put(`/read-all?as_of=${as_of}`)).data.updated_count;
// A row that is dated yesterday can be told from an older one only by its transaction.
const BACKDATED = { created_at: inDays(-1) };

test('rows that were not yet committed when the list was read stay unread, whatever their ids and times', async () => {
  const user = await api.signIn();
  const row = { recipient_id: user.id, ...BACKDATED };
  const [slow, slowest] = [await begin(api.stack.database), await begin(api.stack.database)];
  const [lowId] = await insertRows(slow, [row]);
  const [seen] = await user.receive({});
  await slowest.query('SAVEPOINT nested');
  const [highId] = await insertRows(slowest, [row]);
  const as_of = await asOf(user);
  await Promise.all([slow.query('COMMIT'), slowest.query('COMMIT')]);
  const [later] = await user.receive(BACKDATED);

  const pinned = (await user.get(`?as_of=${as_of}&since=${as_of}`)).data;
  expect(pinned).toMatchObject({ items: [{ id: seen }], total: 1, unread: 1, unread_count: 4, arrived: 3, as_of });
  const body = JSON.stringify({ as_of: await asOf(user) });
  expect((await user.put(`/read-all?as_of=${as_of}`, { body })).data.updated_count).toBe(1);
  expect(await user.ids('?is_read=false')).toEqual([later, highId, lowId]);
  expect(await readAll(user, await asOf(user))).toBe(3);
});

test('during overlapping fan-outs, read-all marks just the rows that each list had', async () => {
  const users = await Promise.all(times(5).map(() => api.signIn()));
  const fanOut = users.map((user) => ({ recipient_id: user.id }));
  let writing = true;
  const writers = times(3).map(async (_, n) => {
    const session = await begin(api.stack.database);
    while (writing) {
      await insertRows(session, fanOut);
      await session.query(`SELECT pg_sleep(${0.003 + n * 0.011}); COMMIT AND CHAIN`);
    }
  });
  async function read(user) {
    for (let round = 0; round < 15; round++) {
      const { as_of, unread } = (await user.get('?page_size=1')).data;
      expect(await readAll(user, as_of)).toBe(unread);
    }
  }
  await Promise.all(users.map(read)).finally(() => {
    writing = false;
  });
  await Promise.all(writers);
  expect((await users[0].get('?is_read=true')).data.total).toBeGreaterThan(0);
});

test('marking a row read or unread does not make it new, and a row from before the upgrade is old', async () => {
  const user = await api.signIn();
  const [changed, upgraded] = await user.receive({}, {}, { created_at: inDays(1) });
  const as_of = await asOf(user);
  await api.stack.database.query('UPDATE tb_notification SET created_xid = NULL WHERE id = $1', [upgraded]);
  await user.put(`/${changed}/read`);
  await user.put(`/${changed}/unread`);
  expect((await user.get(`?since=${as_of}`)).data.arrived).toBe(0);
  expect(await readAll(user, as_of)).toBe(3);
});

test('as_of holds pages and threads still, and since counts the arrivals that pass the filters', async () => {
  const user = await api.signIn();
  const [oldest, , newest] = await user.receive({}, { thread: 1 }, { thread: 1 });
  const as_of = await asOf(user);
  await user.receive({ thread: 1 }, { category: 'sync' }, { category: 'sync', expires_at: inDays(-1) });
  expect(await user.ids(`?as_of=${as_of}&page=2&page_size=2`)).toEqual([oldest]);
  expect((await user.get(`?as_of=${as_of}&threaded=true`)).data).toMatchObject({
    items: [{ id: newest, thread: { count: 2, unread: 2 } }, { id: oldest }],
    total: 2,
  });
  expect((await user.get(`?since=${as_of}`)).data).toMatchObject({ arrived: 2, total: 5 });
  expect((await user.get(`?since=${as_of}&category=sync`)).data).toMatchObject({ arrived: 1, total: 1 });
});

async function startServer(options?) {
  const postgres = await initPostgres({ ...options, settings: { fsync: 'off' } });
  onTestFinished(() => postgres.stop());
  return postgres;
}

async function startApiOn(postgres) {
  const stack = await startStack({ postgres, nats: api.stack.nats, services: ['query-api'] });
  onTestFinished(() => stack.stop());
  return stack;
}

async function runClient(name, ...args) {
  const { path, env } = await findPostgres();
  await promisify(execFile)(join(dirname(realpathSync(path)), name), args, { env: { ...process.env, ...env } });
}

/** Uses up transaction ids until the next one is at least `xid`. */
const advanceTo = (database, xid) =>
  database.query(`DO $$ BEGIN WHILE pg_current_xact_id() < '${xid - 1}' LOOP COMMIT; END LOOP; END $$`);

test('it stays exact after a dump is restored into a cluster whose counter is lower, equal or higher', async () => {
  const [oldServer, newServer] = await Promise.all([startServer(), startServer()]);
  const stack = await startApiOn(oldServer);
  const oldUser = await signIn(stack);
  await advanceTo(stack.database, 5000);
  const [seen] = await oldUser.receive(...times(2, BACKDATED));
  const oldAsOf = await asOf(oldUser);
  await oldUser.receive(BACKDATED);
  const dump = join(tempFolder('dump'), 'belfry.dump');
  await runClient('pg_dump', '--format=custom', `--file=${dump}`, stack.database.url);

  for (const counter of [0, 5000, 9000]) {
    const database = await createDatabase({ server: newServer, migrated: false });
    onTestFinished(() => database.drop());
    await runClient('pg_restore', '--exit-on-error', `--dbname=${database.url}`, dump);
    await stack.services['query-api'].stop();
    stack.services['query-api'] = spawnService('query-api', { ...stack.env, DATABASE_URL: database.url });
    await stack.services['query-api'].ready();
    const user = await signIn(stack, 'admin', oldUser.id);
    const row = { recipient_id: user.id, ...BACKDATED };

    if (counter) await advanceTo(database, counter);
    // At 5000, this transaction has the id that wrote the first two rows.
    const running = await begin(database);
    const [late] = await insertRows(running, [row]);
    const newAsOf = await asOf(user);
    await running.query('COMMIT');
    await user.put(`/${seen}/read`);
    await user.put(`/${seen}/unread`);

    expect((await user.get(`?since=${oldAsOf}&as_of=${newAsOf}`)).data).toMatchObject({ arrived: 2, total: 3 });
    expect([await readAll(user, oldAsOf), await readAll(user, newAsOf)]).toEqual([2, 1]);
    expect(await user.ids('?is_read=false')).toEqual([late]);
    expect(await readAll(user, await asOf(user))).toBe(1);
  }
});

test('an as_of from before the server went back in time marks no row that was written afterwards', async () => {
  const postgres = await startServer();
  const stack = await startApiOn(postgres);
  const user = await signIn(stack);
  await user.receive({});
  const copy = join(tempFolder('copy'), 'data');
  await postgres.stop();
  await promisify(execFile)('cp', ['-a', postgres.dataDir, copy]);
  await postgres.start();
  await advanceTo(stack.database, 5000);
  await expect.poll(user.count).toBe(1);
  const lostAsOf = await asOf(user);
  await postgres.stop();

  await startServer({ dataDir: copy, port: postgres.port, password: new URL(postgres.url).password });
  const [written] = await user.receive({});
  await expect.poll(user.count).toBe(2);
  expect(await readAll(user, lostAsOf)).toBe(1);
  expect(await user.ids('?is_read=false')).toEqual([written]);
});
