import { expect, test } from 'vitest';
import { readSpan } from './times.js';

const now = new Date('2027-01-09T12:00:00Z');

test.each([
  ['90s', '2027-01-09T11:58:30Z'],
  ['30m', '2027-01-09T11:30:00Z'],
  ['1h30m', '2027-01-09T10:30:00Z'],
  ['1.5H', '2027-01-09T10:30:00Z'],
  ['-2h', '2027-01-09T10:00:00Z'],
  [' 2 hours ago ', '2027-01-09T10:00:00Z'],
  ['1 day 10 min ago', '2027-01-08T11:50:00Z'],
  ['1 week', '2027-01-02T12:00:00Z'],
  ['2027-01-09 09:00+08:00', '2027-01-09T01:00:00Z'],
  ['2027-01-09 09:00:00.123456+00', '2027-01-09T09:00:00.123Z'],
  ['2027-01-09 09:00 UTC', '2027-01-09T09:00:00Z'],
])('--since "%s" is %s', (since, time) => {
  expect(readSpan({ since }, now)).toEqual({ since: new Date(time), until: null });
});

test.each([
  [{ since: '2027-01-09 09:00' }, '--since has no zone'],
  [{ since: '2027-01-09' }, 'Write 2027-01-09T00:00Z for UTC'],
  [{ since: '2027-02-30T00:00Z' }, 'must be a time with a zone'],
  [{ since: '1M' }, 'or an age like 30m'],
  [{ since: '30' }, 'or an age like 30m'],
  [{ since: '' }, 'or an age like 30m'],
  [{ since: '2027-01-09T20:00Z' }, '--since is in the future'],
  [{ since: '1h', until: '' }, '--until must be a time'],
  [{ since: '1h', until: '2h' }, '--until must be after --since'],
])('%j is refused: %s', (options, cause) => {
  expect(() => readSpan(options, now)).toThrow(cause);
});

test('--until may be now', () => {
  expect(readSpan({ since: '1h', until: 'now' }, now).until).toEqual(now);
});
