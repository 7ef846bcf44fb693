import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DatabaseUnavailableError } from '../../../shared/database/errors.js';
import { Lane } from './lane.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function openLane(batch = 3) {
  const sent = [];
  const lane = new Lane(
    { statements: 1, batch },
    (requests) => new Promise((resolve, reject) => sent.push({ requests, resolve, reject })),
  );
  const ask = (request) => lane.ask(request).catch((error) => error.kind ?? error.name);
  return { sent, ask };
}

test('requests that wait together share a statement, and none joins one in flight', async () => {
  const { sent, ask } = openLane();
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
  const { sent, ask } = openLane(100);
  const answers = Array.from({ length: 64 }, (_, n) => ask(n).then(() => sent.length));
  await vi.advanceTimersByTimeAsync(1);
  sent[0].resolve([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(sent.map(({ requests }) => requests.length)).toEqual([32, 16]);
  expect(await answers[0]).toBe(2);
});

test('behind a slow statement newcomers are refused at once and waiters in time, but it is not cut off', async () => {
  const { sent, ask } = openLane();
  const slow = ask('slow');
  await vi.advanceTimersByTimeAsync(1);
  const waiters = Array.from({ length: 100 }, ask);
  await vi.advanceTimersByTimeAsync(1001);
  expect(await ask('newcomer')).toBe('overloaded');
  await vi.advanceTimersByTimeAsync(3000);
  expect(new Set(await Promise.all(waiters))).toEqual(new Set(['overloaded']));
  sent[0].resolve(['done']);
  await vi.advanceTimersByTimeAsync(1);
  expect(await slow).toBe('done');
});

test('when the server is gone, those behind learn it with those in flight', async () => {
  const { sent, ask } = openLane();
  const answers = ['a', 'b', 'c', 'behind'].map(ask);
  await vi.advanceTimersByTimeAsync(1);
  sent[0].reject(new DatabaseUnavailableError(new Error('silent')));
  expect(await Promise.all(answers)).toEqual(Array(4).fill('DatabaseUnavailableError'));
});
