import { createSign, generateKeyPairSync } from 'node:crypto';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Settings } from '../../../shared/runtime/settings.js';
import { signToken } from '../../../shared/runtime/token.js';
import { keyPair, startHost } from '../../../test/api/host.js';
import { createAuthenticator } from './authenticator.js';
import { readAuthRules } from './rules.js';

const host = await startHost();
afterAll(host.stop);
beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

const JWKS = { ADMIN_JWKS_URL: `${host.origin}/keys`, ADMIN_JWT_ISSUER: 'host', ADMIN_JWT_AUDIENCE: 'office' };
const AUTH_URL = { ADMIN_AUTH_URL: `${host.origin}/me`, ADMIN_ID_CLAIM: 'id' };
const MINUTE = 60_000;

/** The back office's authenticator under these settings. It gives the recipient id, or why there is none. */
function authenticatorFor(env) {
  const authenticate = createAuthenticator(readAuthRules(new Settings(env)).admin);
  return async (token) => {
    try {
      return await authenticate(`Bearer ${await token}`);
    } catch (error) {
      return error.reason ?? error.kind;
    }
  };
}

const publish = (...keys) => {
  host.keySet = [200, { keys: keys.map((key) => key.jwk) }];
};
const callsWith = (token) => host.asked.filter((asked) => asked === token).length;

test.each(['RS256', 'RS512', 'PS256', 'ES256', 'ES384', 'ES512', 'EdDSA', 'Ed25519'])(
  'JWKS: %s is accepted from the published key, and from no other',
  async (algorithm) => {
    const [key, stranger] = await Promise.all([keyPair('key', algorithm), keyPair('key', algorithm)]);
    publish(key);
    const authenticate = authenticatorFor(JWKS);
    expect([await authenticate(key.sign()), await authenticate(stranger.sign())]).toEqual(['7', 'signature']);
  },
);

test.each([
  [['sign', 'verify'], '7'],
  [['verify', 'encrypt'], '7'],
  [['encrypt'], 'unknown_key'],
])('JWKS: a key whose key_ops are %j gives %s', async (key_ops, result) => {
  const key = await keyPair('key', 'RS256');
  publish({ jwk: { ...key.jwk, key_ops } });
  expect(await authenticatorFor(JWKS)(key.sign())).toBe(result);
});

test('JWKS: an RSA key of under 2,048 bits is refused', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  publish({ jwk: publicKey.export({ format: 'jwk' }) });
  const signed = [{ alg: 'RS256' }, { sub: '7', iss: 'host', aud: 'office', exp: Date.now() }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const signature = createSign('sha256').update(signed).sign(privateKey, 'base64url');
  expect(await authenticatorFor(JWKS)(`${signed}.${signature}`)).toBe('algorithm');
});

test('JWKS: a token that names no key is tried against each that fits', async () => {
  const [old, current, stranger] = await Promise.all([1, 2, 3].map(() => keyPair(undefined, 'ES256')));
  publish(old, current);
  const tokens = [old.sign(), current.sign(), stranger.sign(), current.sign({ aud: 'shop' })];
  expect(await Promise.all(tokens.map(authenticatorFor(JWKS)))).toEqual(['7', '7', 'signature', 'audience']);
});

test("JWKS: a withdrawn key's tokens stop working within 10 minutes, also those that are cached", async () => {
  const [withdrawn, next] = await Promise.all([keyPair('withdrawn', 'ES256'), keyPair('next', 'ES256')]);
  publish(withdrawn);
  const authenticate = authenticatorFor(JWKS);
  expect(await authenticate(withdrawn.sign())).toBe('7');
  publish(next);
  // The worst case: the token is first seen just before the keys are fetched again.
  vi.advanceTimersByTime(5 * MINUTE - 1);
  const token = await withdrawn.sign();
  expect(await authenticate(token)).toBe('7');
  vi.advanceTimersByTime(5 * MINUTE);
  expect([await authenticate(token), await authenticate(next.sign())]).toEqual(['unknown_key', '7']);
});

test.each([
  ['Cognito', 'client_id', '1example23456789', { token_use: 'access', scope: 'openid' }],
  ['Clerk', 'azp', 'https://app.example.com', { sid: 'sess_1', nbf: Math.floor(Date.now() / 1000) - 10 }],
])("JWKS: %s's tokens have their audience in %s", async (_, claim, audience, others) => {
  const key = await keyPair('key', 'RS256');
  publish(key);
  const authenticate = authenticatorFor({ ...JWKS, ADMIN_JWT_AUDIENCE: audience, ADMIN_JWT_AUDIENCE_CLAIM: claim });
  expect(await authenticate(key.sign({ ...others, aud: undefined, [claim]: audience }))).toBe('7');
  expect(await authenticate(key.sign({ ...others, aud: audience, [claim]: 'another app' }))).toBe('audience');
});

test('auth URL: a signed-out token works for 30 s at most', async () => {
  const authenticate = authenticatorFor(AUTH_URL);
  host.holders.set('leaving', [200, { id: 5 }]);
  expect(await authenticate('leaving')).toBe('5');
  host.holders.delete('leaving');
  vi.advanceTimersByTime(29_999);
  expect(await authenticate('leaving')).toBe('5');
  vi.advanceTimersByTime(1);
  expect(await authenticate('leaving')).toBe('refused_by_host');
});

test.each([
  [401, {}, 'refused_by_host'],
  [200, {}, 'no_id'],
  [500, {}, 'auth_unavailable'],
])('auth URL: after three replies of %i %j, the host is left alone for 10 s', async (status, body, verdict) => {
  const authenticate = authenticatorFor(AUTH_URL);
  const token = `failing-${verdict}`;
  host.holders.set(token, [status, body]);
  for (let sent = 0; sent < 20; sent++) expect(await authenticate(token)).toBe(verdict);
  expect(callsWith(token)).toBe(3);
  host.holders.set(token, [200, { id: 5 }]);
  vi.advanceTimersByTime(10_001);
  expect(await authenticate(token)).toBe('5');
});

test('no more than 1,024 checks wait for the host at a time', async () => {
  const key = await keyPair('key', 'ES256');
  publish(key);
  const authenticate = authenticatorFor(JWKS);
  const tokens = await Promise.all(Array.from({ length: 1025 }, () => key.sign()));
  const verdicts = await Promise.all(tokens.map(authenticate));
  expect(verdicts.filter((verdict) => verdict !== '7')).toEqual(['overloaded']);
  expect(await authenticate(tokens.at(-1))).toBe('7');
});

test('checks that wait for nobody are not limited, however many come at once', async () => {
  const settings = { ADMIN_JWT_SECRET: 's'.repeat(32) };
  const ids = Array.from({ length: 1100 }, (_, n) => String(n + 1));
  const tokens = await Promise.all(ids.map((id) => signToken(new Settings(settings), 'admin', id)));
  expect(await Promise.all(tokens.map(authenticatorFor(settings)))).toEqual(ids);
});

test('auth URL: a reply that names both an account and a customer opens neither', async () => {
  const customers = { CUSTOMER_AUTH_URL: AUTH_URL.ADMIN_AUTH_URL, CUSTOMER_ID_CLAIM: 'customer_id' };
  host.holders.set('one', [200, { id: 5, customer_id: 0 }]).set('both', [200, { id: 5, customer_id: 6 }]);
  const authenticate = authenticatorFor({ ...AUTH_URL, ...customers });
  expect([await authenticate('one'), await authenticate('both')]).toEqual(['5', 'both_families']);
});
