import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PerRecipientQueue } from './per-recipient-queue.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const settle = () => vi.advanceTimersByTimeAsync(1);

function openQueue() {
  const started = [];
  const queue = new PerRecipientQueue({ concurrency: 2, maxWaitMs: 1000 });
  const run = (recipient, key?) =>
    queue
      .run(recipient, () => new Promise((resolve, reject) => started.push({ recipient, resolve, reject })), key)
      .catch((error) => error.kind ?? error.message);
  return { started, run, order: () => started.map((job) => job.recipient).join('') };
}

test("one recipient's work takes one place, so others pass it, up to the concurrency", async () => {
  const { started, run, order } = openQueue();
  const [failed] = [...'aaabc'].map((recipient) => run(recipient));
  await settle();
  expect(order()).toBe('ab');
  started[1].resolve();
  await settle();
  expect(order()).toBe('abc');
  started[0].reject(new Error('failed'));
  await settle();
  expect([order(), await failed]).toEqual(['abca', 'failed']);
});

test("equal work is shared while it waits, but not once it has started, nor with another recipient's", async () => {
  const { started, run, order } = openQueue();
  const answers = [run('a', 'count'), run('b', 'list'), run('a', 'count'), run('a', 'count'), run('b', 'count')];
  for (let n = 0; n < 4; n++) {
    await settle();
    started[n].resolve(n);
  }
  expect([await Promise.all(answers), order()]).toEqual([[0, 1, 2, 2, 3], 'abab']);
});

test('work that waits too long is refused and never runs, and work that runs is not cut off', async () => {
  const { started, run, order } = openQueue();
  const [slow, late] = [run('a'), run('a')];
  await vi.advanceTimersByTimeAsync(1001);
  started[0].resolve('done');
  await settle();
  expect([await slow, await late, order()]).toEqual(['done', 'overloaded', 'a']);
});
