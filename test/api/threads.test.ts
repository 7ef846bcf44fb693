import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_BATCHED_ROWS } from '../../services/query-api/inbox/inbox-reader.js';
import { NotificationPage } from '../../shared/contract/http.js';
import { inDays, times, useApi } from './inbox.js';

const api = useApi();

test.each([3, MAX_BATCHED_ROWS + 1])('a thread of %i is one item, which opens and is read as one', async (size) => {
  const [user, other] = await Promise.all([api.signIn(), api.signIn()]);
  const thread = '-9223372036854775808';
  const [alert] = await user.receive({ severity: 'critical' });
  const ids = await user.receive({ thread, is_read: true }, ...times(size - 1, { thread }));
  await other.receive({ thread });

  const { data } = await user.get('?threaded=true');
  expect(NotificationPage.parse(data)).toEqual(data);
  expect(data).toMatchObject({
    items: [
      { id: ids.at(-1), thread: { count: size, unread: size - 1 } },
      { id: alert, thread: null },
    ],
    total: 2,
    unread: size,
    unread_count: size,
  });
  const { key } = data.items[0].thread;
  const opened = (await user.get(`?thread=${key}&page_size=2`)).data;
  expect(opened).toMatchObject({ items: [{ id: ids.at(-1) }, { id: ids.at(-2) }], total: size, unread: size - 1 });
  expect(opened.items[0]).not.toHaveProperty('thread');
  expect((await user.put(`/read-all?thread=${key}`)).data.updated_count).toBe(size - 1);
  expect([await user.ids('?is_read=false'), await other.count()]).toEqual([[alert], 1]);
});

const anyRow = fc.record({
  micros: fc.nat(4),
  thread: fc.constantFrom(null, null, 0, 7, -7),
  category: fc.constantFrom('approval', 'sync', 'dropped'),
  severity: fc.constantFrom('info', 'error'),
  is_read: fc.boolean(),
  expires_at: fc.constantFrom(null, inDays(1), inDays(1), inDays(-1)),
});
const anyFilters = fc.record(
  { category: fc.constantFrom('approval', 'sync'), severity: fc.constant('error'), is_read: fc.boolean() },
  { requiredKeys: [] },
);

/** The items that these rows make, worked out with none of the product's SQL. They come newest first. */
function threadsOf(rows) {
  return rows.flatMap((row) => {
    if (row.thread === null) return { id: row.id, thread: null };
    const members = rows.filter((other) => other.thread === row.thread);
    const thread = { count: members.length, unread: members.filter((member) => !member.is_read).length };
    return members[0] === row ? { id: row.id, thread } : [];
  });
}

test('pages and cursors give the items and counts of a model, for any rows and filters', async () => {
  const inputs = [fc.array(anyRow, { maxLength: 40, size: 'max' }), anyFilters, fc.integer({ min: 2, max: 6 })];
  const property = fc.asyncProperty(...inputs, async (rows, filters, size) => {
    const user = await api.signIn();
    const ids = await user.receive(
      ...rows.map((row) => ({ ...row, created_at: `2026-01-01T00:00:00.00000${row.micros}Z` })),
    );
    const shown = rows
      .map((row, i) => ({ ...row, id: ids[i] }))
      .filter((row) => row.expires_at === null || row.expires_at > inDays(0))
      .sort((a, b) => b.micros - a.micros || b.id - a.id);
    const passing = shown.filter((row) => Object.entries(filters).every(([name, value]) => row[name] === value));
    const unread = (rows) => rows.filter((row) => !row.is_read).length;

    for (const threaded of [true, false]) {
      const items = threaded ? threadsOf(passing) : passing.map(({ id }) => ({ id }));
      const query = new URLSearchParams({ ...filters, threaded, page_size: size });
      for (let page = 1, cursor = ''; cursor !== null; page++) {
        const answers = await Promise.all([user.get(`?${query}&cursor=${cursor}`), user.get(`?${query}&page=${page}`)]);
        const data = {
          items: items.slice((page - 1) * size, page * size),
          total: items.length,
          unread: unread(passing),
          unread_count: unread(shown),
          next_cursor: page * size < items.length ? expect.any(String) : null,
        };
        expect(answers).toMatchObject([{ data }, { data }]);
        cursor = answers[0].data.next_cursor;
      }
    }
  });
  await fc.assert(property, { seed: 20270102, numRuns: 60 });
});
