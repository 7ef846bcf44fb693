import { expect, test } from 'vitest';
import { relativeTime } from './times.js';

test.each([
  [-300, undefined],
  [59, undefined],
  [60, '1 minute ago'],
  [3599, '59 minutes ago'],
  [86_399, '23 hours ago'],
  [30 * 86_400, '30 days ago'],
  [364 * 86_400, '11 months ago'],
  [365 * 86_400, '1 year ago'],
])('%i s is "%s"', (seconds, words) => {
  expect(relativeTime(new Date(0).toISOString(), 'en', seconds * 1000)).toBe(words);
});
