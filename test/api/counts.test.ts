import { expect, test } from 'vitest';
import { MAX_BATCHED_ROWS } from '../../services/query-api/inbox/inbox-reader.js';
import { inDays, times, useApi } from './inbox.js';

const api = useApi();

test.each([
  [0, '0'],
  [1, '1'],
  [99, '99'],
  [100, '99+'],
])('%i unread show as %s', async (count, display_count) => {
  const user = await api.signIn();
  await user.receive(...times(count));
  expect((await user.get('/unread-count')).data).toEqual({ count, display_count });
});

test('the count stays exact above 99, and follows a read at once', async () => {
  const user = await api.signIn();
  const [id] = await user.receive(...times(150));
  await user.put(`/${id}/read`);
  expect((await user.get('/unread-count')).data).toEqual({ count: 149, display_count: '99+' });
});

test('the summary counts each category, without read or expired rows', async () => {
  const user = await api.signIn();
  await user.receive(
    ...times(1, { category: 'approval' }),
    ...times(2, { category: 'expiry', expires_at: inDays(1) }),
    ...times(3, { category: 'sync' }),
    { category: 'system', is_read: true },
    { category: 'system', expires_at: inDays(-0.001) },
  );
  expect((await user.get('/unread-summary')).data).toEqual({ total: 6, approval: 1, expiry: 2, sync: 3, system: 0 });
  expect(await user.count()).toBe(6);
});

test('interleaved requests each get their own answer', async () => {
  const users = await Promise.all([api.signIn('admin', '7'), api.signIn('customer', '7'), api.signIn('admin', '8')]);
  const ids = await users[0].receive(...times(5));
  const round = () => Promise.all(users.flatMap((user) => [user.count(), user.ids()]));
  for (const answers of await Promise.all(times(30).map(round))) {
    expect(answers).toEqual([5, ids.toReversed(), 0, [], 0, []]);
  }
});

test('ids that round to the same double are two inboxes, and any id is only text', async () => {
  const ids = ['9007199254740992', '9007199254740993', 'NULL', 'a"b\\c,{d}', "auth0|o'x 南"];
  const users = await Promise.all(ids.map((id) => api.signIn('admin', id)));
  for (const [i, user] of users.entries()) await user.receive(...times(i + 1));
  expect(await Promise.all(users.map((user) => user.count()))).toEqual([1, 2, 3, 4, 5]);
});

test.each([MAX_BATCHED_ROWS - 11, MAX_BATCHED_ROWS - 10, MAX_BATCHED_ROWS + 500])(
  'an inbox of %i is exact',
  async (size) => {
    const [large, small] = await Promise.all([api.signIn(), api.signIn()]);
    const ids = await large.receive(...times(size));
    await large.receive(...times(10, { expires_at: inDays(-1) }));
    await small.receive({});
    const [count, summary, page, other] = await Promise.all([
      large.count(),
      large.get('/unread-summary'),
      large.get(),
      small.count(),
    ]);
    expect([count, summary.data.total, page.data.total, other]).toEqual([size, size, size, 1]);
    expect(page.data.items.map((item) => item.id)).toEqual(ids.toReversed().slice(0, 20));
  },
);

test('customers neither see, count nor change sync and system rows', async () => {
  const customer = await api.signIn('customer');
  const [approval, expiry, sync, system] = await customer.receive(
    ...['approval', 'expiry', 'sync', 'system'].map((category) => ({ category })),
  );
  expect(await customer.count()).toBe(2);
  expect(await customer.ids()).toEqual([expiry, approval]);
  expect(await customer.ids('?is_read=false')).toEqual([expiry, approval]);
  expect((await customer.get('?category=sync,system')).data).toMatchObject({ items: [], total: 0 });
  expect((await customer.put(`/${sync}/read`)).status).toBe(200);
  expect((await customer.put('/read-all?category=system')).data.updated_count).toBe(0);
  expect((await customer.put('/read-all')).data.updated_count).toBe(2);
  const unread = 'SELECT id FROM tb_notification WHERE recipient_id = $1 AND NOT is_read ORDER BY id';
  expect(await api.stack.database.query(unread, [customer.id])).toEqual([{ id: sync }, { id: system }]);
});

test.each([0, MAX_BATCHED_ROWS])('only accounts see a category that the catalog dropped, among %i', async (others) => {
  const rows = [...times(others, { expires_at: inDays(-1) }), {}, { category: 'async' }, { category: 'constructor' }];
  const [account, customer] = await Promise.all([api.signIn(), api.signIn('customer')]);
  const shown = (await account.receive(...rows)).slice(others).reverse();
  const known = (await customer.receive(...rows))[others];
  expect((await account.get('/unread-summary')).data).toEqual({ total: 3, approval: 1, expiry: 0, sync: 0, system: 0 });
  expect(await account.ids('?category=sync')).toEqual([]);
  for (const query of ['', '?is_read=false', '?severity=info']) {
    expect([await account.ids(query), await customer.ids(query)]).toEqual([shown, [known]]);
    expect((await customer.get(query)).data).toMatchObject({ total: 1, unread: 1, unread_count: 1 });
  }
  expect([await account.count(), await customer.count()]).toEqual([3, 1]);
  expect((await account.put('/read-all')).data.updated_count).toBe(3);
  expect((await customer.put('/read-all')).data.updated_count).toBe(1);
});

test('a withdrawn row is not listed, counted or marked, and has no target', async () => {
  const user = await api.signIn();
  const withdrawn = {
    withdrawn_at: inDays(-0.001),
    expires_at: inDays(-0.001),
    ref_type: 'refund_detail',
    ref_id: '1',
  };
  const [shown, hidden] = await user.receive({ thread: 1 }, { thread: 1, ...withdrawn });
  for (const query of ['', '?is_read=false', '?threaded=true', '?thread=1']) {
    expect((await user.get(query)).data).toMatchObject({
      items: [{ id: shown }],
      total: 1,
      unread: 1,
      unread_count: 1,
    });
  }
  expect([await user.count(), (await user.get('/unread-summary')).data.total]).toEqual([1, 1]);
  expect((await user.get(`/${hidden}/target`)).data).toMatchObject({ available: false, target_id: null });
  expect((await user.put('/read-all')).data.updated_count).toBe(1);
});

test('equal requests for a large inbox, which share a statement, each get the whole answer', async () => {
  const user = await api.signIn();
  const ids = await user.receive(...times(MAX_BATCHED_ROWS + 1));
  const pages = await Promise.all(times(20).map((_, i) => user.ids(`?page_size=1&page=${1 + (i % 2)}`)));
  expect(pages).toEqual(times(10).flatMap(() => [[ids.at(-1)], [ids.at(-2)]]));
});
