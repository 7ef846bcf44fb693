import { expect, test, vi } from 'vitest';
import { InboxReader, MAX_BATCHED_ROWS } from './inbox-reader.js';

/** A reader of inboxes whose ids are their sizes. A statement that reads 50,000 rows or more waits to be finished. */
function openReader() {
  const [limits, unfinished] = [[], []];
  async function query(_, values) {
    const [sizes, maxRows] = [values[2].map(Number), values.at(-1)];
    limits.push(maxRows);
    if (Math.min(sizes[0], maxRows ?? Infinity) >= 50_000) await new Promise((finish) => unfinished.push(finish));
    return sizes.map((size) => ({ large: maxRows && size >= maxRows, count: size }));
  }
  const reader = new InboxReader({ query }, { kind: 'account', visible: null }, 3);
  const read = reader.batched('', { concurrency: 1, batchSize: 256 });
  return { limits, unfinished, count: async (size) => (await read({ id: String(size) })).count };
}

test('an inbox that is just too large for a batch does not wait for twelve huge ones', async () => {
  const { count, unfinished } = openReader();
  for (let n = 0; n < 12; n++) void count(50_000 + n).catch(() => undefined);
  await vi.waitUntil(() => unfinished.length === 3);
  expect(await count(MAX_BATCHED_ROWS + 100)).toBe(MAX_BATCHED_ROWS + 100);
});

test('an inbox that was found to be huge is next read by one statement', async () => {
  const { count, limits } = openReader();
  expect([await count(20_000), await count(20_000)]).toEqual([20_000, 20_000]);
  expect(limits).toEqual([2000, 10_000, null, null]);
});
