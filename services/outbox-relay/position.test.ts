import { nanos } from '@nats-io/transport-node';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PositionTracker } from './position.js';

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

/** Ten minutes of checks with the ack floor held at 5. It gives the last sequence that counts as finished. */
function finishedAfter(consumerAt: (second: number) => { delivered: number; pending: number }): number {
  const tracker = new PositionTracker();
  let finished = 0;
  for (let second = 0; second < 600; second++) {
    const { delivered, pending } = consumerAt(second);
    finished = tracker.observe({
      stream: { created: 'then', state: { first_seq: 1, last_seq: delivered } },
      consumer: {
        created: 'then',
        config: { ack_wait: nanos(10_000), max_deliver: 5 },
        delivered: { stream_seq: delivered, consumer_seq: delivered },
        ack_floor: { stream_seq: 5 },
        num_ack_pending: pending,
      },
    }).finishedSeq;
    vi.advanceTimersByTime(1000);
  }
  return finished;
}

test('a message that holds the ack floor while the writers go on counts as finished in the end', () => {
  const finished = finishedAfter((second) => ({ delivered: 10 + second, pending: 1 }));
  expect(finished).toBeGreaterThan(300);
  expect(finished).toBeLessThan(500);
});

test('messages that blocked writers hold never count as finished, however many they take', () => {
  expect(finishedAfter((second) => ({ delivered: 10 + second, pending: 5 + second }))).toBe(5);
});
