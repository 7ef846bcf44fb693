import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_BATCHED_ROWS } from '../../services/query-api/inbox/inbox-reader.js';
import { NotificationPage } from '../../shared/contract/http.js';
import { inDays, times, useApi } from './inbox.js';

const api = useApi();

test('an item has exactly its twelve fields, with the text as it was typed', async () => {
  const user = await api.signIn();
  const item = {
    category: 'system',
    type: 'wallet.low_balance',
    severity: 'warning',
    title: "O'Brien & <b>Co</b> {{x}} $& ?",
    body: '南山店 "a\\b"\n\u001b😀',
    ref_type: 'shop_funds_overview',
    ref_id: '7',
    ref_key: null,
    is_read: true,
    read_at: '2026-01-02T03:04:05.678Z',
    created_at: '2026-01-01T16:00:00.000Z',
  };
  const [id] = await user.receive(item);
  const { data } = await user.get();
  const page = { total: 1, page: 1, page_size: 20, next_cursor: null, unread: 0, unread_count: 0 };
  expect(data).toEqual({ items: [{ id, ...item }], ...page, as_of: expect.any(String) });
  expect((await user.get('?severity=warning')).data.items).toEqual(data.items);
  expect((await user.get('?threaded=true')).data.items).toEqual([{ id, ...item, thread: null }]);
  expect(NotificationPage.parse(data)).toEqual(data);
});

test('the order is by time and then by id, across categories, and expired rows are left out', async () => {
  const user = await api.signIn();
  const [earlier, later] = [inDays(-2), inDays(-1)];
  const [a, b, c, d] = await user.receive(
    { category: 'sync', created_at: later },
    { category: 'approval', created_at: earlier },
    { category: 'expiry', created_at: later },
    { category: 'system', created_at: earlier },
    { expires_at: later },
  );
  expect(await user.ids()).toEqual([c, a, d, b]);
  expect(await user.ids('?page=2&page_size=3')).toEqual([b]);
  expect((await user.get('/?is_read=false')).data.total).toBe(4);
});

test('a page has 20 rows by default and 50 at most, and one past the end is empty', async () => {
  const user = await api.signIn();
  await user.receive(...times(60));
  expect(await user.ids()).toHaveLength(20);
  for (const size of ['51', '9'.repeat(400)]) {
    expect((await user.get(`?page_size=${size}`)).data).toMatchObject({ page_size: 50, items: { length: 50 } });
  }
  expect((await user.get('?page=3')).data).toMatchObject({ page: 3, items: { length: 20 }, next_cursor: null });
  for (const page of ['4', '9'.repeat(30)]) {
    expect((await user.get(`?page=${page}&page_size=50`)).data).toMatchObject({ items: [], total: 60 });
  }
});

test.each([0, MAX_BATCHED_ROWS])(
  'filters combine among %i expired rows, and other parameters change nothing',
  async (n) => {
    const [user, other] = await Promise.all([api.signIn(), api.signIn()]);
    await user.receive(...times(n, { expires_at: inDays(-1) }));
    await other.receive({});
    const [a, b, c] = await user.receive(
      { is_read: true },
      { category: 'sync', type: 'card_sync.failed', severity: 'error' },
      { category: 'system', type: 'system.alert', severity: 'error', is_read: true },
    );
    const expected = {
      'category=approval': [a],
      'category=sync,system': [c, b],
      'category=sync&category=system&category=sync': [c, b],
      'type=card_sync.failed': [b],
      'type=never.seen': [],
      'severity=error': [c, b],
      'is_read=true': [c, a],
      'is_read=0': [b],
      'severity=error&is_read=1&category=system,expiry': [c],
      'category=&type=&severity=&is_read=&page=&page_size=&cursor=': [c, b, a],
      [`recipient_id=${other.id}&recipient_kind=x&_=%zz%00&__proto__=1`]: [c, b, a],
    };
    const answers = await Promise.all(Object.keys(expected).map((query) => user.get(`?${query}`)));
    for (const [i, [query, ids]] of Object.entries(expected).entries()) {
      expect(answers[i].data, query).toMatchObject({
        items: ids.map((id) => ({ id })),
        total: ids.length,
        unread: ids.includes(b) ? 1 : 0,
        unread_count: 1,
      });
    }
    expect(await user.ids(`?cursor=${(await user.get('?page_size=1')).data.next_cursor}`)).toEqual([b, a]);
  },
);

const forged = (text, name = 'cursor') => `${name}=${Buffer.from(text).toString('base64url')}`;

test.each([
  ...['category=other', 'category=sync,%00', 'category=,', 'type=a%00b', 'type=%E0%A4%A', 'severity=fatal'],
  ...['severity=info&severity=error', 'is_read=maybe', 'page=0', 'page=-1', 'page=1.5', 'page=1e3', 'page_size=0'],
  ...['cursor=%00', 'cursor=abc', 'cursor=a&cursor=b'],
  forged('2027-02-30T00:00:00.000000Z 1'),
  forged('0000-01-01T00:00:00.000000Z 1'),
  forged('2027-01-01T00:00:00.000000Z 9223372036854775808'),
  forged("2027-01-01T00:00:00.000000Z 1'"),
  ...['thread=%00', 'thread=-1', `thread=${'f'.repeat(17)}`, 'as_of=now', 'since=1'],
  forged('2027-01-01T00:00:00Z 1', 'as_of'),
  forged('2027-01-01T00:00:00Z 1 9223372036854775808', 'as_of'),
  forged(`2027-01-01T00:00:00.${'1'.repeat(200)}Z 1 2`, 'since'),
])('%s is a 400 that names the parameter', async (query) => {
  const answer = await (await api.signIn()).get(`?${query}`);
  expect(answer).toMatchObject({ status: 400, code: 40001, data: null });
  expect(answer.msg).toMatch(new RegExp(`^${query.split('=')[0]} must `));
});

test('a cursor continues among equal times, whatever arrives meanwhile', async () => {
  const user = await api.signIn();
  const ids = await user.receive(...times(25));
  const { next_cursor } = (await user.get()).data;
  await user.receive({});
  const { data } = await user.get(`?cursor=${next_cursor}`);
  expect(data.items.map((item) => item.id)).toEqual(ids.slice(0, 5).reverse());
  expect(data).toMatchObject({ total: 26, next_cursor: null });
});

test('following cursors gives every row once and in order, for any microseconds, ties and filters', async () => {
  const row = fc.record({
    micros: fc.oneof(fc.nat(3), fc.nat(2500)),
    category: fc.constantFrom('approval', 'expiry', 'sync', 'system'),
    is_read: fc.boolean(),
  });
  const filters = fc.constantFrom(
    ['', () => true],
    ['is_read=false', (row) => !row.is_read],
    ['category=sync,system', (row) => row.category.startsWith('sy')],
  );
  const rowLists = fc.array(row, { maxLength: 30, size: 'max' });
  const paging = fc.asyncProperty(rowLists, fc.integer({ min: 1, max: 8 }), filters, async (rows, size, filter) => {
    const [query, matches] = filter;
    const user = await api.signIn();
    const at = (micros) => `2026-01-01T00:00:00.${String(micros).padStart(6, '0')}Z`;
    const ids = await user.receive(...rows.map((row) => ({ ...row, created_at: at(row.micros) })));
    const expected = rows
      .map((row, i) => ({ ...row, id: ids[i] }))
      .filter(matches)
      .sort((a, b) => b.micros - a.micros || b.id - a.id);
    const seen = [];
    for (let cursor = ''; cursor !== null; ) {
      const { data } = await user.get(`?${query}&page_size=${size}&cursor=${cursor}`);
      expect(data.items).toHaveLength(Math.min(size, expected.length - seen.length));
      seen.push(...data.items.map((item) => item.id));
      cursor = data.next_cursor;
      expect(cursor === null).toBe(seen.length === expected.length);
      await user.receive({ category: 'sync' });
    }
    expect(seen).toEqual(expected.map((row) => row.id));
  });
  await fc.assert(paging, { seed: 20270102, numRuns: 40 });
});
