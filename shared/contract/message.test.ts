import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEventId } from './envelope.js';
import { readMessage } from './message.js';

const SEEDED = { seed: 20_270_102, numRuns: 300 };
const SUBJECT = 'belfry.events.a.b';
const data = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }));
const read = (value: unknown, indent = 0) =>
  readMessage(SUBJECT, Buffer.from(JSON.stringify({ event_id: 'e', type: 'a.b', data: value }, null, indent)));

function reversed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(reversed);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, child]) => [key, reversed(child)]),
  );
}

test('any bytes get an id and a digest that PostgreSQL can store', () => {
  const withAnyId = fc
    .string({ unit: 'binary', maxLength: 300, size: 'max' })
    .map((id) => Buffer.from(JSON.stringify({ event_id: `${id}\ud83d` })));
  fc.assert(
    fc.property(
      fc.oneof(
        fc.uint8Array(),
        fc.json().map((text) => Buffer.from(text)),
        withAnyId,
      ),
      (bytes) => {
        const message = readMessage(SUBJECT, bytes);
        expect(isEventId(message.event_id)).toBe(true);
        expect(message).toMatchObject({
          digest: expect.stringMatching(/^[0-9a-f]{32}$/),
          reason: expect.stringMatching(/\.$/),
        });
      },
    ),
    SEEDED,
  );
});

test('key order and spacing do not change the digest', () => {
  fc.assert(
    fc.property(data, (value) => read(value).digest === read(reversed(value), 2).digest),
    SEEDED,
  );
});

test('any other difference does', () => {
  fc.assert(
    fc.property(
      data,
      fc.string(),
      (value, key) => read(value).digest !== read({ ...value, [key]: [value[key]] }).digest,
    ),
    SEEDED,
  );
  const lookalikes = [
    { a: '1' },
    { a: 1 },
    { a: [1] },
    { a: [[1]] },
    { a: { 0: 1 } },
    { a: null },
    {},
    { a: [] },
    { a: [null] },
    { 'a":1,"b': 2 },
    { a: 1, b: 2 },
  ];
  expect(new Set(lookalikes.map((value) => read(value).digest)).size).toBe(lookalikes.length);
});
