import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LIMITS } from '../contract/constants.js';
import { formatEvent, isEventId } from '../contract/envelope.js';
import { encodeEvent } from './encode.js';
import { InvalidEventError, validate } from './index.js';

const alert = (data) => ({ event_id: 'e', type: 'system.alert', data: { title: 'T', message: 'M', ...data } });

it('encodes anything as text that PostgreSQL takes and JSON reads', () => {
  const stringUnit = fc.constantFrom('a', '\0', '\ud83d', '😀', '"');
  const anything = fc.anything({ withBigInt: true, withDate: true, withMap: true, withSparseArray: true, stringUnit });
  fc.assert(
    fc.property(fc.oneof(anything, fc.record({ event_id: anything, type: anything, data: anything })), (event) => {
      const row = encodeEvent(event);
      const text = Object.values(row).join(' ');
      expect([text.isWellFormed(), text.includes('\0')]).toEqual([true, false]);
      expect(JSON.parse(formatEvent(row)).event_id).toBe(row.event_id);
      if (isEventId(row.event_id)) expect(row.event_id).toBe(event.event_id);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('sends a bigint exactly, and an object that is used twice as itself', () => {
  const shared = { n: 1 };
  const { data } = encodeEvent({ data: { small: 42n, large: 9007199254740993n, a: shared, b: [shared] } });
  expect(data).toBe('{"small":42,"large":"9007199254740993","a":{"n":1},"b":[{"n":1}]}');
});

it('lets an event through whose unknown fields cannot be encoded', () => {
  const event = alert({ ratio: Number.NaN, expires_at: new Date(), account_ids: [2n ** 63n] });
  event.data.self = event.data;
  expect(() => validate(event)).not.toThrow();
});

it('keeps the fields after a long list whose items each point back to it', () => {
  const list = [];
  for (let index = 0; index < 1000; index++) list.push({ list });
  expect(JSON.parse(encodeEvent({ data: { list, last: 1 } }).data).last).toBe(1);
});

const repeat = (times, wrap) => Array.from({ length: times }).reduce(wrap, {});

it.each([
  ['sparse arrays', () => Array(40).fill(Object.assign([], { 300000: 1 }))],
  ['long keys', () => Array(100).fill({ ['k'.repeat(400_000)]: 1 })],
])('keeps only the start of a runaway event made of %s', (_, runaway) => {
  const { length } = encodeEvent(alert({ x: runaway() })).data;
  expect(length).toBeGreaterThan(LIMITS.eventBytes);
  expect(length).toBeLessThan(32 * LIMITS.eventBytes);
});

it('keeps all of an event at the limit, though it is made of the smallest values', () => {
  const data = { x: Array(LIMITS.eventBytes / 2).fill(1) };
  expect(encodeEvent({ data }).data).toBe(JSON.stringify(data));
});

it.each([
  ['a NaN id', () => alert({ account_ids: [Number.NaN] }), 'data.account_ids[0] must be'],
  ['a rounded id', () => alert({ account_ids: [2 ** 53] }), 'send it as a string'],
  ['an invalid date', () => alert({ expires_at: new Date('x') }), 'data.expires_at must be'],
  ['a NUL in its id', () => ({ ...alert(), event_id: 'a\0b' }), 'event_id must be'],
  ['a huge text', () => alert({ message: 'x'.repeat(20_000_000) }), '256 KiB'],
  ['a huge sparse array', () => alert({ x: Object.assign([], { 4000000000: 1 }) }), '256 KiB'],
  ['2^40 shared objects', () => alert({ x: repeat(40, (inner) => ({ a: inner, b: inner })) }), '256 KiB'],
  ['100,000 levels', () => alert({ x: repeat(100_000, (inner) => ({ inner })) }), 'nested more than 64'],
  ['a toJSON that throws', () => alert({ x: { toJSON: () => JSON.parse('') } }), 'data must be a JSON object'],
  ['an unknown type', () => ({ ...alert(), type: 'no.such' }), 'not in the catalog'],
  ['a bad snapshot', () => ({ ...alert(), type: 'directory.shop.changed' }), 'data.shop_id is missing.'],
])('makes a dead letter of an event with %s, as validate foretells', (_, event, reason) => {
  expect(() => validate(event())).toThrow(
    expect.objectContaining({ name: InvalidEventError.name, message: expect.stringContaining(reason) }),
  );
});
