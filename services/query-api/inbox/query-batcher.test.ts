import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DatabaseUnavailableError } from '../../../shared/postgres/client/errors.js';
import { MAX_WAIT_MS, QueryBatcher } from './query-batcher.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function openBatcher(batchSize = 3) {
  const sent = [];
  const batcher = new QueryBatcher(
    { concurrency: 1, batchSize },
    (requests) => new Promise((resolve, reject) => sent.push({ requests, resolve, reject })),
  );
  const ask = (request) => batcher.ask(request).catch((error) => error.kind ?? error.name);
  return { sent, ask };
}

test('requests that wait together share a statement, and none joins one in flight', async () => {
  const { sent, ask } = openBatcher();
  const first = ['a', 'b'].map(ask);
  await vi.advanceTimersByTimeAsync(1);
  ['a', 'c', 'd', 'e'].map(ask);
  await vi.advanceTimersByTimeAsync(1);
  expect(sent).toHaveLength(1);
  sent[0].resolve([1, 2]);
  await vi.advanceTimersByTimeAsync(1);
  expect(await Promise.all(first)).toEqual([1, 2]);
  expect(sent.map(({ requests }) => requests.join(''))).toEqual(['ab', 'acd']);
});

test('a burst is divided, and its next part leaves before the first is answered', async () => {
  const { sent, ask } = openBatcher(100);
  const answers = Array.from({ length: 64 }, (_, n) => ask(n).then(() => sent.length));
  await vi.advanceTimersByTimeAsync(1);
  sent[0].resolve([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(sent.map(({ requests }) => requests.length)).toEqual([32, 16]);
  expect(await answers[0]).toBe(2);
});

test('requests behind a slow statement are refused when their wait is over, and are never sent', async () => {
  const { sent, ask } = openBatcher();
  const slow = ask('slow');
  await vi.advanceTimersByTimeAsync(1);
  const waiters = Array.from({ length: 100 }, ask);
  await vi.advanceTimersByTimeAsync(MAX_WAIT_MS);
  expect(new Set(await Promise.all(waiters))).toEqual(new Set(['overloaded']));
  sent[0].resolve(['done']);
  await vi.advanceTimersByTimeAsync(1);
  expect(await slow).toBe('done');
  expect(sent).toHaveLength(1);
});

test('when the server is gone, those behind learn it with those in flight', async () => {
  const { sent, ask } = openBatcher();
  const answers = ['a', 'b', 'c', 'behind'].map(ask);
  await vi.advanceTimersByTimeAsync(1);
  sent[0].reject(new DatabaseUnavailableError(new Error('silent')));
  expect(await Promise.all(answers)).toEqual(Array(4).fill('DatabaseUnavailableError'));
});
