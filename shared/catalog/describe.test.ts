import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InvalidEventError } from '../contract/errors.js';
import { buildCatalog } from './catalog.js';
import { describeTypes } from './describe.js';
import { field, z } from './index.js';
import { createInterpreter } from './interpret.js';

const kinds = Object.entries(field).map(([kind, make]) => [kind, make(['card', 'a.b'])]);
const shapes = [
  ...kinds,
  ...kinds.map(([kind, schema]) => [`optional-${kind}`, schema.optional()]),
  ['nullish', field.id().nullish()],
  ['default', field.count().default(5)],
  ['transformed', field.id().transform(Number)],
  ['optional-transformed', field.count().transform(String).transform(Number).optional()],
  ['piped', field.text().pipe(z.string())],
  ['zod', z.string().min(2).optional()],
  ['nested', z.array(z.object({ id: field.id(), note: field.text().optional() }))],
];
const base = { category: 'system', severity: 'info', label: { en: 'L' }, recipients: () => ({}) };
const text = { en: () => ({ title: 'T', body: null }) };
const entries = Object.fromEntries(shapes.map(([type, x]) => [type, { ...base, text, data: { x } }]));
const ticket = { ...base, text, data: {}, tenant: () => null, target: () => null, targetTypes: ['ticket'] };
const catalog = buildCatalog({ targetTypes: ['ticket'], entries: { ...entries, ticket } });
const interpret = createInterpreter(catalog);
const schemas = Object.fromEntries(
  JSON.parse(JSON.stringify(describeTypes(catalog, 'en'))).map(({ type, schema }) => [type, schema]),
);
const ajv = new Ajv2020({ strictTypes: false });

function isAccepted(type, data) {
  // Recording the stack of each refusal would take most of the time.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return Boolean(interpret(type, data));
  } catch (error) {
    if (error instanceof InvalidEventError) return false;
    throw error;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

const sample = (anyData) => fc.sample(anyData, { seed: 1, numRuns: 1000 });
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** Checks that the schema and the writer agree on all these data, of which they accept some and refuse some. */
function expectAgreement(type, examples) {
  const fits = ajv.compile(schemas[type]);
  const verdicts = examples.map((data) => ({ data, accepted: isAccepted(type, data) }));
  expect(verdicts.find(({ data, accepted }) => fits(data) !== accepted)).toBeUndefined();
  expect(new Set(verdicts.map(({ accepted }) => accepted)).size).toBe(2);
}

const MAX = Number.MAX_SAFE_INTEGER;
const EDGES = [
  ...[null, true, false, {}, [], 0, 1, -1, 1.5, MAX, -MAX, MAX + 1, -MAX - 1, 2 ** 60],
  ...[
    '',
    ' ',
    '\0',
    ' \0',
    '\u3000',
    '\x85',
    '0',
    ' 0 ',
    '-0',
    '00',
    '1',
    '7\n',
    '٣',
    '1e3',
    'a\nb',
    '\ud800',
    '.a',
    'a/b',
  ],
  ...['t', 'F', ' True ', 'card', 'card ', 'a.b', 'axb', `${MAX}`, `-00${MAX}`, `${MAX + 1}`],
  ...[128, 129, 200, 201].flatMap((length) => ['x'.repeat(length), ` ${'😀'.repeat(length)}`, '😀'.repeat(length)]),
  ...['2031-05-20', '2031-02-29', '2000-02-29', '2100-02-29', '0001-01-01', '2031-05-20T10:00Z', '0000-12-31T19:00-05'],
  ...[[null, 0, ''], [[]], Array(1000).fill(1), Array(1001).fill(1), [{ id: 1 }], [{}], [{ id: 1, note: null }]],
];
const joined = (...parts) => fc.tuple(...parts.map((each) => fc.constantFrom(...each))).map((each) => each.join(''));
const day = [
  ['2031', '2032', '1900', '0001'],
  ['-', '-', ''],
  ['02', '04', '12', '13'],
  ['-', '-', ''],
  ['00', '01', '29', '30', '31'],
];
const clock = [
  ['T', 't', ' '],
  ['00:00', '2359', '24:00'],
  ['', ':60', ':05.123'],
  ['', 'z', ' UTC', '+08', '-0330 NST', '+08:00[Asia/Shanghai]'],
];
const padding = ['', '', ' ', '\n', '\ufeff'];
const scalar = fc.oneof(
  fc.constantFrom(...EDGES),
  joined(padding, ...day, padding),
  joined(padding, ...day, ...clock, padding),
  fc.bigInt({ min: 9_000_000_000_000_000n, max: 9_010_000_000_000_000n }).map(String),
  fc.string({ unit: fc.constantFrom(...'01-.tFa \t\0\x7f\xa0😀'), maxLength: 4 }),
  fc.jsonValue({ maxDepth: 1 }),
);
const value = fc.oneof({ arbitrary: scalar, weight: 4 }, { arbitrary: fc.array(scalar, { maxLength: 2 }), weight: 1 });

/** Data in which each key is left out, has one of its usual values, or has any value. */
function dataLike(usual, unusual = []) {
  const mostly = (values) =>
    fc.oneof({ arbitrary: fc.constantFrom(...values), weight: 5 }, fc.constantFrom(...EDGES), scalar);
  const fields = fc.record(Object.fromEntries(Object.entries(usual).map(([key, values]) => [key, mostly(values)])));
  const otherValue = fc.oneof(value, fc.constantFrom(null, 'f', '1970-01-01', { Valid: false }));
  const others = fc.dictionary(fc.constantFrom('other', ...unusual), otherValue, { maxKeys: 1 });
  return fc.tuple(fields, others).map(([one, other]) => ({ ...one, ...other }));
}

describe('the JSON Schema accepts the same data as the writer', () => {
  const fieldData = asJson([{}, ...EDGES.map((x) => ({ x })), ...sample(fc.record({ x: value }))]);
  it.each(shapes.map(([type]) => type))('for the field %s', (type) => {
    expectAgreement(type, fieldData);
  });

  const flag = [true, true, false, 't', undefined, null];
  const id = [7, undefined, null, 0];
  const snapshot = { version: [1], taken_at: [undefined, '2031-05-20T10:00Z'] };
  const deleted = [undefined, undefined, null, false, true];
  const person = { ...snapshot, enabled: flag, deleted, locale: ['de', null], time_zone: ['CST', null] };
  const misspelt = ['is_deleted', 'deletedAt', 'DELETE_TIME', 'role', 'RoleNames', 'timezone', 'lang'];

  it.each([
    ['directory.account.changed', { account_id: [7], ...person, roles: [['a'], undefined] }, misspelt],
    ['directory.customer.changed', { customer_id: [7], ...person }, misspelt],
    [
      'directory.shop.changed',
      { shop_id: [7], ...snapshot, deleted, primary_account_id: id, salesperson_id: id },
      ['primaryAccountID', 'salesperson_ids', ...misspelt],
    ],
    [
      'directory.member.changed',
      { group: ['g'], ...snapshot, account_id: id, customer_id: id, member: flag },
      ['customerId', ...misspelt],
    ],
    ['directory.account.erased', { account_id: [7] }, ['customer_id']],
    ['directory.customer.erased', { customer_id: [7] }, ['account_id']],
    ['directory.tenant.erased', { tenant: [7] }, ['account_id']],
  ])('for %s', (type, usual, unusual) => {
    expectAgreement(type, asJson([{}, ...sample(dataLike(usual, unusual))]));
  });

  it.each(['notification.withdrawn', 'notification.resolved'])('for %s', (type) => {
    const selectors = [
      { event_id: 'e' },
      { type: 'system.alert', target_id: 7 },
      { type: 'package.expiring', target_type: 'card_detail', target_id: 7 },
      { type: 'ticket', target_id: 7, tenant: 7 },
      { target_type: 'ticket', target_id: 7, all_tenants: true },
      { tenant: 7, account_id: 7 },
    ];
    const keys = [...Object.keys(schemas[type].properties), 'other'];
    const usual = [undefined, null, '', 0, 7, true, 'f', 'ticket', 'package.expiring', 'card_detail'];
    const changed = (selector, values) => keys.flatMap((key) => values.map((each) => ({ ...selector, [key]: each })));
    const changes = fc.dictionary(fc.constantFrom(...keys), fc.constantFrom(...usual), { maxKeys: 3 });
    const anyData = fc.tuple(fc.constantFrom(...selectors), changes).map(([one, other]) => ({ ...one, ...other }));
    const oneKeyChanged = selectors.flatMap((selector) => changed(selector, [...usual, ...EDGES]));
    expectAgreement(type, asJson([{}, ...oneKeyChanged, ...sample(anyData)]));
  });
});

it('uses nothing in a pattern that Python or Java would read differently', () => {
  const patterns = new Set();
  JSON.stringify(schemas, (key, part) => {
    if (key === 'pattern') patterns.add(part);
    if (key === 'patternProperties') for (const pattern of Object.keys(part)) patterns.add(pattern);
    return part;
  });
  expect(patterns.size).toBeGreaterThan(10);
  for (const pattern of patterns)
    expect(pattern.replaceAll('[\\s\\S]', '')).not.toMatch(/\\[dwsbp]|\$|\(\?<\w|[^ -~]/i);
});
