import { expect, it } from 'vitest';
import { toRecipientId, toTargetId } from './ids.js';

it.each([
  [42, '42'],
  ['42', '42'],
  ['042', '042'],
  ['auth0|abc', 'auth0|abc'],
  ['9007199254740993', '9007199254740993'],
  [Number.MAX_SAFE_INTEGER, '9007199254740991'],
  ['😀'.repeat(128), '😀'.repeat(128)],
])('reads the recipient id %j', (value, id) => {
  expect(toRecipientId(value)).toBe(id);
});

it.each([[0], ['0'], [''], [null], [1.5], [2 ** 53], [true], [['7']], ['x'.repeat(129)], ['7\0'], ['7\n'], ['\ud83d']])(
  'refuses the id %j',
  (value) => {
    expect([toRecipientId(value), toTargetId(value)]).toEqual([undefined, undefined]);
  },
);

it.each(['https://example.com', '../a', 'a/b', '.a', 'a b', 'a?b', -1])('refuses the target id %j', (value) => {
  expect(toTargetId(value)).toBeUndefined();
});
