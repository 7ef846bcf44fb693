import { expect, test } from 'vitest';
import { RateLimit } from './rate-limit.js';

test('a recipient gets a burst of 200, then 100 a second, and no more for having waited', () => {
  const limit = new RateLimit();
  const admitted = (now) => Array.from({ length: 500 }).filter(() => limit.admits('7', now)).length;
  expect([0.1, 0.1, 1000.1, 2000.1, 2500.1, 60_000].map(admitted)).toEqual([200, 0, 100, 100, 50, 200]);
  expect(limit.admits('8', 60_000)).toBe(true);
});
