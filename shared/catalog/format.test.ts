import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { formatFor } from './format.js';

const format = (tag, timeZone = 'UTC') => formatFor({ key: tag, tag, locale: tag }, timeZone);

it.each([
  [1250, '12.50'],
  [5, '0.05'],
  [-5, '-0.05'],
  [-0, '0.00'],
  [Number.MAX_SAFE_INTEGER, '90071992547409.91'],
])('shows %d fen as %s', (fen, yuan) => {
  expect(format('en').yuan(fen)).toBe(yuan);
});

it.each([
  ['de', 123450, 'EUR', '1.234,50\u00a0€'],
  ['en', -1250, 'usd', '-$12.50'],
  ['en', 1250, 'JPY', '¥1,250'],
  ['en', 1250, 'KWD', 'KWD\u00a01.250'],
  ['en', 1250, 'IDR', 'IDR\u00a012.50'],
  ['en', Number.MAX_SAFE_INTEGER, 'USD', '$90,071,992,547,409.91'],
])('shows money in %s: %d %s', (locale, amount, currency, shown) => {
  expect(format(locale).money(amount, currency)).toBe(shown);
});

it('shows a number as in English if Intl has no formats for the language', () => {
  expect(format('qaa').number(1234.5)).toBe('1,234.5');
});

const summer = new Date('2031-05-20T22:04:00Z');

it.each([
  ['en', 'America/New_York', 'May 20, 2031 at 6:04 PM EDT'],
  ['en', 'America/Toronto', 'May 20, 2031 at 6:04 PM EDT'],
  ['en', 'Europe/Berlin', 'May 21, 2031 at 12:04 AM GMT+2'],
  ['en', 'UTC', 'May 20, 2031 at 10:04 PM UTC'],
  ['en', '+05:30', 'May 21, 2031 at 3:34 AM GMT+5:30'],
  ['en', '-10:00', 'May 20, 2031 at 12:04 PM GMT-10'],
  ['en-GB', 'Europe/London', '20 May 2031 at 23:04 BST'],
  ['de', 'Europe/Vienna', '21. Mai 2031 um 00:04 MESZ'],
  ['zh', 'Asia/Shanghai', '2031年5月21日 GMT+8 06:04'],
  ['ja', 'Asia/Tokyo', '2031年5月21日 7:04 JST'],
])('writes a time in %s, in %s, as %s', (tag, timeZone, shown) => {
  expect(format(tag, timeZone).longTime(summer).replace(/\s/g, ' ')).toBe(shown);
});

it('names the zone by the season', () => {
  const { longTime } = format('de', 'Europe/Berlin');
  expect(longTime(new Date('2027-03-28T00:59:00Z'))).toMatch(/1:59 MEZ$/);
  expect(longTime(new Date('2027-03-28T01:00:00Z'))).toMatch(/3:00 MESZ$/);
});

it.each([
  ['Pacific/Pago_Pago', '20. Mai 2031'],
  ['Pacific/Kiritimati', '21. Mai 2031'],
])('moves a time to the zone %s, and never a calendar day', (timeZone, dayOfTime) => {
  const { date, longDate } = format('de', timeZone);
  expect([longDate(summer), longDate('2031-05-20'), date('2031-05-20')]).toEqual([
    dayOfTime,
    '20. Mai 2031',
    '2031-05-20',
  ]);
});

it.each([
  ['en', [0, 1, 2, 1.0001], 'other one other other'],
  ['fr', [0, 1, 2], 'one one other'],
  ['ru', [1, 2, 5, 21], 'one few other one'],
  ['zh', [1, 2], 'other other'],
])('chooses the plural forms of %s', (tag, counts, chosen) => {
  const forms = { one: 'one', few: 'few', other: 'other' };
  expect(counts.map((count) => format(tag).plural(count, forms)).join(' ')).toBe(chosen);
});

it.each([
  ['plural', [undefined, { other: 'a' }]],
  ['plural', [1, { one: 'a' }]],
  ['longDate', [undefined]],
  ['longDate', ['2031-02-30']],
  ['longTime', ['2031-05-20']],
  ['longTime', [new Date(Number.NaN)]],
])('%s refuses %j', (name, values) => {
  expect(() => format('en')[name](...values)).toThrow();
});

it('makes no formatter for each pair of a language and a zone', () => {
  const zones = Intl.supportedValuesOf('timeZone').slice(0, 100);
  const tags = ['fr', 'it', 'nl', 'pl', 'ko', 'tr', 'sv', 'da', 'fi', 'cs'];
  const { DateTimeFormat } = Intl;
  let made = 0;
  const counted = new Proxy(DateTimeFormat, { construct: (_, options) => ++made && new DateTimeFormat(...options) });
  vi.stubGlobal('Intl', Object.create(Intl, { DateTimeFormat: { value: counted } }));
  for (const tag of tags) for (const zone of zones) format(tag, zone).longTime(summer);
  vi.unstubAllGlobals();
  expect(made).toBeGreaterThan(tags.length);
  expect(made).toBeLessThan(zones.length + 5 * tags.length);
});

it.each(['Asia/Shanghai', 'UTC', 'America/St_Johns', 'Australia/Lord_Howe', 'Pacific/Kiritimati'])(
  'agrees with Intl in %s',
  (timeZone) => {
    const intl = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
    const { time } = format('en', timeZone);
    const aroundClockChange = fc.oneof(
      ...['2027-03-13', '2027-04-02', '2027-11-06'].map((day) =>
        fc.integer({ min: 0, max: 3 * 24 * 60 }).map((minutes) => new Date(Date.parse(day) + minutes * 60_000)),
      ),
    );
    fc.assert(
      fc.property(aroundClockChange, (instant) => time(instant) === intl.format(instant)),
      { seed: 1, numRuns: 500 },
    );
  },
);
