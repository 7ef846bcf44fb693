import { expect, test } from 'vitest';
import { createSession } from './session.js';

const jwt = (claims: string) => `e30.${Buffer.from(claims).toString('base64url')}.signature`;

async function changesUser(first: string, second: string | null, getUserId?: () => string) {
  const tokens = [first, second];
  let changed = false;
  const session = createSession({ baseUrl: '', family: 'admin', getToken: () => tokens.shift(), getUserId }, () => {
    changed = true;
  });
  await session.connect();
  await session.connect();
  return changed;
}

test.each([
  ['a renewed JWT', jwt('{"sub":"7","name":"南山>>>","exp":1}'), jwt('{"sub":"7","name":"南山>>>","exp":2}'), false],
  ['a JWT that has gained a jti', jwt('{"sub": "7", "exp": 1.5}'), jwt('{"jti": "a","sub": "7", "exp": 2}'), false],
  ['another subject', jwt('{"sub":"7"}'), jwt('{"sub":"8"}'), true],
  ['another id under one subject', jwt('{"sub":"login","u":{"id":7}}'), jwt('{"sub":"login","u":{"id":8}}'), true],
  ['ids that round alike', jwt('{"sub":9007199254740992}'), jwt('{"sub":9007199254740993}'), true],
  ['the same opaque token', 'a.b', 'a.b', false],
  ['another opaque token', 'a', 'b', true],
  ['no token, which is nobody else', 'a', null, false],
])('%s', async (_, first, second, changes) => {
  expect(await changesUser(first, second)).toBe(changes);
});

test("the host's own word on who is signed in outranks the token", async () => {
  const users = ['7', '8'];
  expect(await changesUser('a', 'b', () => '7')).toBe(false);
  expect(await changesUser('a', 'a', () => String(users.shift()))).toBe(true);
});
