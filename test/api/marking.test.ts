import { setTimeout as pause } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { spawnService } from '../support/processes.js';
import { begin, call, inDays, times, useApi, waitingForLocks } from './inbox.js';

const api = useApi();
const stored = async (id) =>
  (await api.stack.database.query('SELECT is_read, read_at::text FROM tb_notification WHERE id = $1', [id]))[0];
const undo = (user, undo) => user.put('/undo-read-all', { body: JSON.stringify({ undo }) });
const UNREAD = { is_read: false, read_at: null };

test('a read is recorded once, however often and however concurrently it comes', async () => {
  const user = await api.signIn();
  const [id, other] = await user.receive({}, {});
  const answers = await Promise.all(times(20).map(() => user.put(`/${id}/read`)));
  expect(answers.map((answer) => answer.status)).toEqual(times(20, 200));
  const first = await stored(id);
  expect(first).toEqual({ is_read: true, read_at: expect.any(String) });
  await user.put(`/${id}/read`);
  await user.put('/read-all?category=sync');
  expect(await stored(other)).toEqual(UNREAD);
  await user.put('/read-all');
  expect(await stored(id)).toEqual(first);
});

test("mine, read, another's and none get one answer, and another's is untouched", async () => {
  const user = await api.signIn();
  const [other, namesake] = await Promise.all([api.signIn(), api.signIn('customer', user.id)]);
  const [mine] = await user.receive({});
  const foreign = [...(await other.receive({})), ...(await namesake.receive({}))];
  for (const id of [mine, mine, ...foreign, '0', '987654321', '9223372036854775808', '9'.repeat(500)]) {
    const answer = await user.put(`/${id}/read?recipient_id=${other.id}`);
    expect(answer).toMatchObject({ status: 200, code: 0, msg: 'ok', data: null });
  }
  await user.put(`/read-all?recipient_id=${other.id}`, { body: JSON.stringify({ recipient_id: other.id }) });
  expect(await Promise.all(foreign.map(stored))).toEqual([UNREAD, UNREAD]);
});

test('read-all covers every page and no expired row, and says how many it changed', async () => {
  const user = await api.signIn();
  const [expired] = await user.receive({ expires_at: inDays(-1) }, ...times(60), { is_read: true });
  expect((await user.put('/read-all')).data).toEqual({ updated_count: 60, undo: expect.any(String) });
  expect((await user.put('/read-all')).data).toEqual({ updated_count: 0, undo: null });
  expect(await stored(expired)).toEqual(UNREAD);
});

test.each([
  ['?category=sync', '', [1, 3]],
  ['?category=', '', [0, 1, 2, 3]],
  ['?up_to_id=ID', '', [0, 1]],
  ['?up_to_id=0', '', []],
  [`?up_to_id=${'9'.repeat(30)}`, '{}', [0, 1, 2, 3]],
  ['', '{"category":["sync","system"],"up_to_id":ID}', [1]],
  ['', '\uFEFF{"category":"sync,system","up_to_id":null}\r\n', [1, 2, 3]],
  ['?category=sync', '{"up_to_id":"ID"}', [1]],
  ['?category=sync', '{"category":"system"}', []],
  ['?type=system.alert', '', [2]],
  ['?type=system.alert', '{"type":"refund.approved"}', []],
  ['', '{"severity":"error"}', [1, 2]],
  ['?severity=critical', '', []],
  ['?thread=ffffffffffffffff', '', [1, 3]],
  ['?thread=ffffffffffffffff', '{"severity":"error"}', [1]],
])('read-all%s with the body %j marks the rows %j', async (query, body, marked) => {
  for (const type of ['application/json', 'application/x-www-form-urlencoded']) {
    const user = await api.signIn();
    const ids = await user.receive(
      { category: 'approval' },
      { category: 'sync', severity: 'error', thread: -1 },
      { category: 'system', severity: 'error', type: 'system.alert' },
      { category: 'sync', thread: -1 },
    );
    const init = { body: body.replace('ID', ids[1]), headers: { 'content-type': type } };
    const { data } = await user.put(`/read-all${query.replace('ID', ids[1])}`, init);
    expect(data.updated_count).toBe(marked.length);
    expect(await user.ids('?is_read=true')).toEqual(marked.map((i) => ids[i]).reverse());
  }
});

test.each([
  ['?category=other', '', 'category'],
  ['?category=,', '', 'category'],
  ['?categroy=sync', '', 'categroy'],
  ['?category[]=sync', '', 'category[]'],
  ['?=sync', '', 'no name'],
  ['?__proto__=sync', '', '__proto__'],
  ['?up_to_id=-1', '', 'up_to_id'],
  ['?as_of=yesterday', '', 'as_of'],
  ['', '{"thread":"x"}', 'thread'],
  ['', '{"Category":"sync"}', 'Category'],
  ['', '{"category":false}', 'category'],
  ['', '{"up_to_id":9007199254740993}', 'up_to_id'],
  ['', '{"category":"sync"', 'JSON object'],
  ['', 'category=sync', 'JSON object'],
  ['', '["sync"]', 'JSON object'],
])('read-all%s with the body %j is refused, and marks nothing', async (query, body, named) => {
  const user = await api.signIn();
  await user.receive({});
  expect(await user.put(`/read-all${query}`, { body })).toMatchObject({
    status: 400,
    msg: expect.stringContaining(named),
  });
  expect(await user.count()).toBe(1);
});

test('a locked row holds up only those who want it', async () => {
  const [user, other] = await Promise.all([api.signIn(), api.signIn()]);
  const [locked] = await user.receive({}, {});
  const ids = await other.receive(...times(10));
  const holder = await api.stack.database.pool.connect();
  await holder.query(`BEGIN; SELECT FROM tb_notification WHERE id = ${locked} FOR UPDATE`);
  let answered = 0;
  const waiting = times(15)
    .flatMap(() => [user.put(`/${locked}/read`), user.put('/read-all')])
    .map((request) => request.finally(() => answered++));
  for (const id of ids.slice(1)) await other.put(`/${id}/read`);
  expect((await other.put('/read-all')).data.updated_count).toBe(1);
  expect(answered).toBe(0);
  holder.release(true);
  expect((await Promise.all(waiting)).map((answer) => answer.status)).toEqual(times(30, 200));
  expect(await user.count()).toBe(0);
});

test('read-alls on two replicas mark each row once, and do not deadlock with single reads', async () => {
  const replica = spawnService('query-api', api.stack.env);
  onTestFinished(() => replica.stop());
  await replica.ready();
  const user = await api.signIn();
  const ids = await user.receive(...times(3000));
  const elsewhere = (path) =>
    call(user.url.replace(api.stack.apiUrl, replica.url) + path, user.token, { method: 'PUT' });
  const [here, there] = await Promise.all([user.put('/read-all'), elsewhere('/read-all')]);
  expect(here.data.updated_count + there.data.updated_count).toBe(ids.length);
  const more = await user.receive(...times(3000));
  const singles = more.filter((_, i) => i % 50 === 0).map((id) => elsewhere(`/${id}/read`));
  const answers = await Promise.all([user.put('/read-all'), ...singles]);
  expect(answers.filter((answer) => answer.status !== 200)).toEqual([]);
  expect(await user.count()).toBe(0);
});

test.each(['admin', 'customer'])("marking unread changes one's own row, and no other: %s", async (family) => {
  const user = await api.signIn(family);
  const others = [await api.signIn(family), await api.signIn(family === 'admin' ? 'customer' : 'admin', user.id)];
  const read = { is_read: true, read_at: inDays(-1) };
  const [mine] = await user.receive(read, read);
  const foreign = (await Promise.all(others.map((other) => other.receive(read)))).flat();
  for (const id of [mine, mine, ...foreign, '987654321', '9'.repeat(30)]) {
    expect(await user.put(`/${id}/unread`)).toMatchObject({ status: 200, data: null });
  }
  expect(await stored(mine)).toEqual(UNREAD);
  expect(await Promise.all([user, ...others].map((one) => one.count()))).toEqual([1, 0, 0]);
});

test('undo makes unread exactly the rows of its read-all, once, and only for their recipient', async () => {
  const user = await api.signIn();
  const others = [await api.signIn(), await api.signIn('customer', user.id)];
  const [readBefore, readAgain, marked, markedLater] = await user.receive({}, {}, {}, { category: 'sync' });
  await user.put(`/${readBefore}/read`);
  const first = (await user.put('/read-all?category=approval')).data;
  const second = (await user.put('/read-all')).data;
  await user.put(`/${readAgain}/unread`);
  await user.put(`/${readAgain}/read`);
  for (const other of others) expect((await undo(other, first.undo)).data).toEqual({ updated_count: 0 });
  for (const other of others) await other.receive(await stored(marked));

  expect((await undo(user, first.undo)).data).toEqual({ updated_count: 1 });
  expect(await user.ids('?is_read=false')).toEqual([marked]);
  expect(await stored(marked)).toEqual(UNREAD);
  expect(await Promise.all(others.map((other) => other.count()))).toEqual([0, 0]);
  expect((await undo(user, second.undo)).data).toEqual({ updated_count: 1 });
  expect(await user.ids('?is_read=false')).toEqual([markedLater, marked]);
  await user.put('/read-all');
  expect((await undo(user, first.undo)).data).toEqual({ updated_count: 0 });
  for (const bad of ['', 'abc', `${first.undo}!`]) expect((await undo(user, bad)).code).toBe(40001);
});

test.each(['read-all', 'archive-all'])(
  '%s takes the as_of of a fresh list as an undo that needs no answer',
  async (route) => {
    const [user, other] = [await api.signIn(), await api.signIn()];
    const send = async (who, path, undo) => (await who.put(path, { body: JSON.stringify({ undo }) })).data;
    const [readBefore, readSince, marked] = await user.receive({}, {}, {});
    await other.receive({});
    const chosen = (await user.get('')).data.as_of;
    await user.put(`/${readBefore}/read`);
    expect(await send(user, `/undo-${route}`, chosen)).toEqual({ updated_count: 0 });
    expect(await send(other, `/${route}`, chosen)).toEqual({ updated_count: 0, undo: null });

    expect(await send(user, `/${route}`, chosen)).toEqual({
      updated_count: route === 'read-all' ? 2 : 3,
      undo: expect.any(String),
    });
    await user.put(`/${readSince}/unread`);
    await user.put(`/${readSince}/read`);
    await other.receive(await stored(marked));
    expect(await send(other, `/undo-${route}`, chosen)).toEqual({ updated_count: 0 });
    await send(user, `/undo-${route}`, chosen);
    expect([await user.ids('?is_read=false'), await other.count()]).toEqual([[marked], 1]);
    expect((await user.put(`/${route}`, { body: '{"undo": "abc"}' })).code).toBe(40001);
  },
);

test.each(['2020', '2999'])("an undo of the year %s does not become a row's read_at", async (year) => {
  const user = await api.signIn();
  const [id] = await user.receive({});
  const chosen = Buffer.from(`${year}-01-01T00:00:00Z`).toString('base64url');
  const { data } = await user.put('/read-all', { body: JSON.stringify({ undo: chosen }) });
  expect((await stored(id)).read_at).not.toMatch(new RegExp(`^(${year}|${year - 1})-`));
  expect((await undo(user, data.undo)).data).toEqual({ updated_count: 1 });
});

test.each(['read-all', 'undo'])('%s is tried again when it loses a deadlock', async (route) => {
  const user = await api.signIn();
  const ids = await user.receive({}, {}, {});
  const marked = route === 'undo' && (await user.put('/read-all')).data;
  const other = await begin(api.stack.database);
  // So PostgreSQL ends the request's statement, and not this transaction.
  await other.query("SET LOCAL deadlock_timeout = '1 min'");
  const lock = (ids) => other.query('SELECT FROM tb_notification WHERE id = ANY ($1) FOR UPDATE', [ids]);
  await lock([ids[1]]);
  const answer = marked ? undo(user, marked.undo) : user.put('/read-all');
  await expect.poll(() => waitingForLocks(api.stack.database), { interval: 10 }).toHaveLength(1);
  await lock(ids);
  await other.query('COMMIT');
  expect(await answer).toMatchObject({ status: 200, data: { updated_count: 3 } });
});

test('a read-all and an undo finish although they take longer than a count may', async () => {
  const [user, undoer] = await Promise.all([api.signIn(), api.signIn()]);
  const ids = [...(await user.receive({})), ...(await undoer.receive({}))];
  const marked = (await undoer.put('/read-all')).data;
  const other = await begin(api.stack.database);
  await other.query('SELECT FROM tb_notification WHERE id = ANY ($1) FOR UPDATE', [ids]);
  const answers = Promise.all([user.put('/read-all'), undo(undoer, marked.undo)]);
  await pause(5500);
  await other.query('COMMIT');
  expect(await answers).toMatchObject(times(2, { data: { updated_count: 1 } }));
});
