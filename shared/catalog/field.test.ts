import { expect, it } from 'vitest';
import { createReader } from './data.js';
import { field, z } from './index.js';

const read = (schema, value) => createReader({ x: schema })({ x: value, unknown: 1 });

it.each([
  ['2027-01-02T08:00:00+08:00', '2027-01-02T00:00:00.000Z'],
  ['2027-01-02t00:00:00.123456789z', '2027-01-02T00:00:00.123Z'],
  ['2027-01-02 00:00:00.5-23:59', '2027-01-02T23:59:00.500Z'],
  ['2016-12-31T23:59:60Z', '2017-01-01T00:00:00.000Z'],
  ['0050-02-28T00:00:00Z', '0050-02-28T00:00:00.000Z'],
  ['2027-03-04T00:00+08:00', '2027-03-03T16:00:00.000Z'],
  ['2027-03-04T00:00+08:00[Asia/Shanghai]', '2027-03-03T16:00:00.000Z'],
  ['2027-03-04T00:00:00+0800', '2027-03-03T16:00:00.000Z'],
  ['2027-03-04 00:00:00+08', '2027-03-03T16:00:00.000Z'],
  ['2027-03-04 00:00:00 +0800 CST', '2027-03-03T16:00:00.000Z'],
  ['2027-03-04 00:00:00 UTC', '2027-03-04T00:00:00.000Z'],
])('reads the time %s', (text, iso) => {
  expect(read(field.time(), text)).toEqual({ x: new Date(iso) });
});

it.each([
  ['id', [null, undefined, '', 0, '0']],
  ['targetId', [null, undefined, '', 0]],
  ['time', [null, '', '0001-01-01T00:00:00Z', '0001-01-01T08:05:43+08:05', '0000-12-31T19:03:58-04:56']],
  ['day', [null, '', '0001-01-01', '0001-01-01T00:00:00Z']],
  ['text', [null, '', '  ', '\0']],
])('takes the zero values of %s for absent', (kind, zeros) => {
  for (const zero of zeros) {
    expect(read(field[kind]().optional(), zero)).toStrictEqual({ x: undefined });
    expect(() => read(field[kind](), zero)).toThrow('data.x is missing.');
  }
});

it.each([
  [field.fen(), '1250', 1250],
  [field.money(), '-5', -5],
  [field.count(), '1798858000000', 1798858000000],
  [field.targetId(), '_V1StGXR8Z5jdHi6B-myT', '_V1StGXR8Z5jdHi6B-myT'],
  [field.targetId(), '-V1StGXR8Z5jdHi6B-myT', '-V1StGXR8Z5jdHi6B-myT'],
  [field.roles(), ['ops     ', 'ops', '  '], ['ops']],
  [field.oneOf(['card', 'device']), 'card  ', 'card'],
])('reads a value that has one meaning (%#)', (schema, value, x) => {
  expect(read(schema, value)).toEqual({ x });
});

it('keeps a zero that means something', () => {
  expect(read(field.fen().optional(), 0)).toEqual({ x: 0 });
  expect(read(field.flag().optional(), 0)).toEqual({ x: false });
  expect(read(field.ids(), [])).toEqual({ x: [] });
  expect(read(field.ids().optional(), [])).toEqual({ x: undefined });
});

it('applies the same rules to any zod schema', () => {
  expect(read(z.string().min(3).optional(), '')).toEqual({ x: undefined });
  expect(read(z.number().default(5), null)).toEqual({ x: 5 });
});

const many = (count) => Array.from({ length: count }, (_, index) => index + 1);

it('takes 1,000 ids', () => {
  expect(read(field.ids(), many(1000)).x).toHaveLength(1000);
});

it.each([
  [
    field.id(),
    JSON.parse('9007199254740993'),
    'data.x is an integer too large to be exact in JSON; send it as a string.',
  ],
  [field.text(), JSON.parse('89860123456789012345'), 'send it as a string.'],
  [field.ids(), [1, 2 ** 60], 'data.x[1] is an integer too large'],
  [field.day(), '2031-05-19T16:00:00.000Z', 'data.x must be a day with no time'],
  [field.day(), '2031-02-29', 'data.x must be a day'],
  [field.ids(), many(1001), 'data.x has more than 1000 entries.'],
  [field.targetId().optional(), 'https://private.example', 'data.x must be a positive integer or'],
  [field.fen(), 12.5, 'data.x must be a whole number of fen.'],
  [field.fen(), '12.50', 'data.x must be a whole number of fen.'],
  [field.money(), '9007199254740993', 'data.x is too large to be exact'],
  [field.time(), '2027-01-02T15:04', 'data.x has no offset'],
  [field.time(), '2027-01-02T15:04:05', 'data.x has no offset'],
  [field.time(), '2027-02-30T00:00:00Z', 'data.x must be an RFC 3339 time'],
  [field.time(), 1798858000, 'data.x must be an RFC 3339 time'],
  [field.oneOf(['card', 'device']), 'private', 'data.x must be one of card, device.'],
  [z.array(z.object({ sku: field.text() })), [{ sku: 'a' }, {}], 'data.x[1].sku is missing.'],
  [z.record(z.string(), z.number()), { private: 'a' }, 'data.x must be of type number.'],
  [z.string().refine(() => false, { error: ({ input }) => `bad ${input}` }), 'private', 'does not fit its schema'],
  [z.string().transform((text) => JSON.parse(text)), 'private', 'data.x cannot be read'],
])('gives a reason that names the field and not the value (%#)', (schema, value, reason) => {
  expect(() => read(schema, value)).toThrow(reason);
  expect(() => read(schema, value)).toThrow(/^(?!.*private)/);
});
