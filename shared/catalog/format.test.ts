import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createFormat } from './format.js';

it.each([
  [1250, '12.50'],
  [5, '0.05'],
  [-5, '-0.05'],
  [-0, '0.00'],
  [Number.MAX_SAFE_INTEGER, '90071992547409.91'],
])('shows %d fen as %s', (fen, yuan) => {
  expect(createFormat('UTC').yuan(fen)).toBe(yuan);
});

it.each(['Asia/Shanghai', 'UTC', 'America/St_Johns', 'Australia/Lord_Howe'])('agrees with Intl in %s', (timeZone) => {
  const intl = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const { time } = createFormat(timeZone);
  const aroundClockChange = fc.oneof(
    ...['2027-03-13', '2027-04-02', '2027-11-06'].map((day) =>
      fc.integer({ min: 0, max: 3 * 24 * 60 }).map((minutes) => new Date(Date.parse(day) + minutes * 60_000)),
    ),
  );
  fc.assert(
    fc.property(aroundClockChange, (instant) => time(instant) === intl.format(instant)),
    { seed: 1, numRuns: 500 },
  );
});
