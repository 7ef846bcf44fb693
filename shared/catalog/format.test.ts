import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatFor } from './format.js';

it.each([
  [1250, '12.50'],
  [5, '0.05'],
  [-5, '-0.05'],
  [-0, '0.00'],
  [Number.MAX_SAFE_INTEGER, '90071992547409.91'],
])('shows %d fen as %s', (fen, yuan) => {
  expect(formatFor('en', 'UTC', 'en').yuan(fen)).toBe(yuan);
});

it.each([
  ['de', 123450, 'EUR', '1.234,50\u00a0€'],
  ['en', -1250, 'usd', '-$12.50'],
  ['en', 1250, 'JPY', '¥1,250'],
  ['en', 1250, 'KWD', 'KWD\u00a01.250'],
  ['en', 1250, 'IDR', 'IDR\u00a012.50'],
  ['en', Number.MAX_SAFE_INTEGER, 'USD', '$90,071,992,547,409.91'],
])('shows money in %s: %d %s', (locale, amount, currency, shown) => {
  expect(formatFor(locale, 'UTC', 'en').money(amount, currency)).toBe(shown);
});

it('shows a number in the fallback locale if Intl does not know the first', () => {
  expect(formatFor('xx', 'UTC', 'de').number(1234.5)).toBe('1.234,5');
});

it.each(['Asia/Shanghai', 'UTC', 'America/St_Johns', 'Australia/Lord_Howe'])('agrees with Intl in %s', (timeZone) => {
  const intl = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const { time } = formatFor('en', timeZone, 'en');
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
