import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { ApiError } from '../../services/query-api/api-error.js';
import { createAuthenticator } from '../../services/query-api/auth/authenticator.js';
import { jwtVerifier } from '../../services/query-api/auth/jwt.js';
import { listen } from '../../shared/runtime/listen.js';
import { call, insertRows, times, useApi } from './inbox.js';

const keyPair = async (kid, alg) => {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  const sign = (claims = {}) =>
    new SignJWT({ sub: '7', iss: 'host', aud: 'office', jti: crypto.randomUUID(), ...claims })
      .setProtectedHeader({ alg, kid })
      .setExpirationTime('1h')
      .sign(privateKey);
  return { jwk: { ...(await exportJWK(publicKey)), kid }, sign };
};
const [first, second] = await Promise.all([keyPair('first', 'RS256'), keyPair('second', 'ES256')]);

// The host: its key set, and its route that says who holds a token. A status of 0 is silence.
let keySet = [500, 'down'];
const holders = new Map<string, [status: number, body: unknown]>();
const asked = [];
const host = createServer(({ url, headers }, response) => {
  const token = headers.authorization?.replace('Bearer ', '');
  asked.push(url === '/me' ? token : url);
  const [status, body] = url === '/keys' ? keySet : (holders.get(token) ?? [401, 'who?']);
  if (status)
    response.writeHead(status, { location: '/moved' }).end(typeof body === 'string' ? body : JSON.stringify(body));
});
const origin = `http://127.0.0.1:${await listen(host, 'PORT', 0, '127.0.0.1')}`;
afterAll(() => host.close().closeAllConnections());

const api = useApi({
  env: {
    ADMIN_JWT_SECRET: undefined,
    ADMIN_JWKS_URL: `${origin}/keys`,
    ADMIN_JWT_ISSUER: 'host',
    ADMIN_JWT_AUDIENCE: 'office',
    CUSTOMER_JWT_SECRET: undefined,
    CUSTOMER_AUTH_URL: `${origin}/me`,
    CUSTOMER_ID_CLAIM: 'data.id',
  },
});
const asAdmin = (token) => call(`${api.stack.apiUrl}/api/admin/notifications/unread-count`, token);
const asCustomer = (token) => call(`${api.stack.apiUrl}/api/c/v1/notifications/unread-count`, token);

test('JWKS: a key server that is down is a 503, a bad token a 401, and a new key is picked up', async () => {
  await insertRows(api.stack.database, [{ recipient_id: '7' }]);
  for (keySet of [
    [500, 'down'],
    [200, '<html>'],
    [200, {}],
  ]) {
    expect(await asAdmin(await first.sign())).toMatchObject({ status: 503, code: 50302 });
  }
  keySet = [200, { keys: [first.jwk] }];
  expect((await asAdmin(await first.sign())).data.count).toBe(1);
  const keyAsSecret = new SignJWT({ sub: '7', iss: 'host', aud: 'office' })
    .setProtectedHeader({ alg: 'HS256', kid: 'first' })
    .setExpirationTime('1h')
    .sign(Buffer.from(JSON.stringify(first.jwk)));
  for (const token of [first.sign({ aud: 'shop' }), first.sign({ iss: 'x' }), second.sign(), keyAsSecret, 'opaque']) {
    expect((await asAdmin(await token)).status).toBe(401);
  }
  keySet = [200, { keys: [first.jwk, second.jwk] }];
  await expect.poll(async () => (await asAdmin(await second.sign())).status).toBe(200);
});

test('JWKS: a token that names no key is tried against each that fits', async () => {
  const [old, current, stranger] = await Promise.all(times(3).map(() => keyPair(undefined, 'RS256')));
  keySet = [200, { keys: [old.jwk, current.jwk] }];
  const authenticate = jwtVerifier({
    method: 'JWKS_URL',
    source: `${origin}/keys`,
    issuer: 'host',
    audience: 'office',
  });
  for (const key of [old, current]) expect((await authenticate(await key.sign())).claims.sub).toBe('7');
  for (const token of [await stranger.sign(), await current.sign({ aud: 'shop' })])
    await expect(authenticate(token)).rejects.toMatchObject(new ApiError('unauthorized'));
});

test('auth URL: the host is asked once for many requests, and its token opens one family', async () => {
  await insertRows(api.stack.database, times(2, { recipient_kind: 'personal_customer', recipient_id: '9' }));
  holders.set('session', [200, { data: { id: 9 } }]);
  const answers = [...(await Promise.all(times(10).map(() => asCustomer('session')))), await asCustomer('session')];
  expect(answers.map((answer) => answer.data.count)).toEqual(times(11, 2));
  expect(asked.filter((token) => token === 'session')).toHaveLength(1);
  expect((await asAdmin('session')).status).toBe(401);
});

test.each([
  [401, { data: { id: 9 } }, 40101],
  [403, '', 40101],
  [200, { code: 401, data: null }, 40101],
  [200, '{"data":{"id":9007199254740993}}', 40101],
  [200, '<html>private words', 50302],
  [302, { data: { id: 9 } }, 50302],
  [500, { data: { id: 9 } }, 50302],
  [0, '', 50302],
])('auth URL: the reply %i %j gives %i, and is not remembered', async (status, body, code) => {
  const token = crypto.randomUUID();
  holders.set(token, [status, body]);
  const { headers, ...answer } = await asCustomer(token);
  expect(answer.code).toBe(code);
  holders.set(token, [200, { data: { id: 9 } }]);
  expect((await asCustomer(token)).status).toBe(200);
  expect(asked).not.toContain('/moved');
  const { output } = api.stack.services['query-api'];
  await expect.poll(output).toContain(headers.get('x-request-id'));
  expect(output()).not.toMatch(new RegExp(`${token}|private words`));
});

test('auth URL: a signed-out token works for 30 s at most', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const authenticate = createAuthenticator({ method: 'AUTH_URL', source: `${origin}/me`, idClaim: 'id' });
  holders.set('leaving', [200, { id: 5 }]);
  expect(await authenticate('Bearer leaving')).toBe('5');
  holders.delete('leaving');
  vi.advanceTimersByTime(29_999);
  expect(await authenticate('Bearer leaving')).toBe('5');
  vi.advanceTimersByTime(1);
  await expect(authenticate('Bearer leaving')).rejects.toMatchObject({ kind: 'unauthorized' });
});

test('auth URL: a reply that names both an account and a customer opens neither', async () => {
  const rules = { method: 'AUTH_URL', source: `${origin}/me` };
  const authenticate = createAuthenticator({ ...rules, idClaim: 'id', rival: { ...rules, idClaim: 'customer_id' } });
  holders.set('one', [200, { id: 5, customer_id: 0 }]).set('both', [200, { id: 5, customer_id: 6 }]);
  expect(await authenticate('Bearer one')).toBe('5');
  await expect(authenticate('Bearer both')).rejects.toMatchObject({ kind: 'unauthorized' });
});
