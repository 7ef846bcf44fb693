import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkEventSize, readEnvelope } from './envelope.js';
import { InvalidEventError } from './errors.js';

const good = { event_id: 'e-1', type: 'a.b', data: {} };
const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`);

it('takes any printable id of up to 200 characters unchanged, and drops unknown keys', () => {
  const id = fc.string({ unit: 'binary', minLength: 1, maxLength: 200, size: 'max' }).filter((s) => !/\p{Cc}/u.test(s));
  fc.assert(
    fc.property(id, fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), (event_id, data) => {
      expect(readEnvelope({ event_id, type: 'a.b', data, extra: 1 })).toEqual({ event_id, type: 'a.b', data });
    }),
    { seed: 1 },
  );
});

it('either gives what a subject and a column can hold, or names the field', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '7', '.', ' ', '*', '>', '\0', '\n', '\ud83d'), maxLength: 4 });
  const value = fc.oneof(text, fc.jsonValue({ maxDepth: 1 }));
  fc.assert(
    fc.property(fc.constantFrom('event_id', 'type', 'data'), value, (name, given) => {
      let envelope = good;
      try {
        envelope = readEnvelope({ ...good, [name]: given });
      } catch (error) {
        expect(error).toBeInstanceOf(InvalidEventError);
        expect(error.message.split(' ')[0]).toBe(name);
      }
      expect(envelope.event_id.isWellFormed() && !envelope.event_id.includes('\0')).toBe(true);
      expect(envelope.type).not.toMatch(/[\s*>]|^\.|\.\.|\.$|^$/);
      expect(Object.prototype.toString.call(envelope.data)).toBe('[object Object]');
    }),
    { seed: 2, numRuns: 1000 },
  );
});

it('holds the limits exactly', () => {
  expect(() => readEnvelope({ ...good, event_id: '😀'.repeat(200), data: nested(64) })).not.toThrow();
  expect(() => readEnvelope({ ...good, event_id: 'x'.repeat(201) })).toThrow(/^event_id/);
  expect(() => readEnvelope({ ...good, data: nested(65) })).toThrow(/nested/);
  expect(() => readEnvelope({ ...good, data: nested(10_000) })).toThrow(/nested/);
  expect(() => checkEventSize(262_144)).not.toThrow();
  expect(() => checkEventSize(262_145)).toThrow(/256 KiB/);
});
