import { generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { FAMILY_PATHS } from '../../shared/contract/constants.js';
import { call, loggedLine, useApi } from './inbox.js';

const SECRET = 'one secret for both families, of enough bytes';
const PREVIOUS_SECRET = 'the secret that is being replaced, also long';
const api = useApi({
  env: {
    ADMIN_JWT_SECRET: SECRET,
    ADMIN_JWT_PREVIOUS_SECRET: PREVIOUS_SECRET,
    ADMIN_JWT_AUDIENCE: 'office',
    ADMIN_JWT_ISSUER: 'host',
    CUSTOMER_JWT_SECRET: SECRET,
    CUSTOMER_JWT_AUDIENCE: 'shop',
    CUSTOMER_JWT_AUDIENCE_CLAIM: 'azp',
    CUSTOMER_ID_CLAIM: 'https://example.com/claims.user.id',
  },
});

const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
const CLAIMS = { sub: '7', iss: 'host', aud: 'office', exp: inSeconds(3600) };
const sign = (claims, secret = SECRET, alg = 'HS256') =>
  new SignJWT({ ...CLAIMS, ...claims }).setProtectedHeader({ alg }).sign(Buffer.from(secret));
const signWithKeyPair = async () =>
  new SignJWT(CLAIMS).setProtectedHeader({ alg: 'ES256' }).sign((await generateKeyPair('ES256')).privateKey);
const count = (token, family = 'admin', init?) =>
  call(`${api.stack.apiUrl}${FAMILY_PATHS[family]}/unread-count`, token, init);

test('every route of the OpenAPI document needs a token of its own family', async () => {
  const { paths } = await call(`${api.stack.apiUrl}/openapi.json`);
  const [admin, customer] = await Promise.all([api.stack.token('admin', 7), api.stack.token('customer', 7)]);
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method, path]),
  );
  expect(routes).toHaveLength(32);
  for (const [method, path] of routes) {
    const [own, foreign] = path.startsWith(FAMILY_PATHS.admin) ? [admin, customer] : [customer, admin];
    const ask = async (token) =>
      (await call(api.stack.apiUrl + path.replace('{id}', '987654'), token, { method })).code;
    const { requestBody, parameters = [] } = paths[path][method];
    const needsInput = requestBody?.required || parameters.some((one) => one.in === 'query' && one.required);
    expect(await Promise.all([own, foreign, undefined].map(ask)), path).toEqual([needsInput ? 40001 : 0, 40101, 40101]);
  }
});

test.each([
  ['another secret', () => sign({}, 'x'.repeat(32)), 'signature'],
  ['an algorithm for public keys', () => signWithKeyPair(), 'algorithm'],
  ['no signature', () => new UnsecuredJWT(CLAIMS).encode(), 'algorithm'],
  ['its signature cut off', async () => (await sign({})).replace(/[^.]+$/, ''), 'algorithm'],
  ['no expiry', () => sign({ exp: undefined }), 'no_expiry'],
  ['an expiry that is text', () => sign({ exp: '9999999999' }), 'no_expiry'],
  ['an expiry that has just passed', () => sign({ exp: inSeconds(0) }), 'expired'],
  ['the previous secret, expired', () => sign({ exp: inSeconds(-1) }, PREVIOUS_SECRET), 'expired'],
  ['a start 45 s ahead', () => sign({ nbf: inSeconds(45) }), 'not_yet_valid'],
  ['another issuer', () => sign({ iss: 'other' }), 'issuer'],
  ['no issuer', () => sign({ iss: undefined }), 'issuer'],
  ['another audience', () => sign({ aud: 'other' }), 'audience'],
  ['no audience', () => sign({ aud: undefined }), 'audience'],
  ['the audiences of both families', () => sign({ azp: 'shop' }), 'both_families'],
  ...[undefined, '', 0, 1.5, 2 ** 53, true, ['7'], 'a\0', 'x'.repeat(129)].map((sub) => [
    `the id ${JSON.stringify(sub)?.slice(0, 20)}`,
    () => sign({ sub }),
    'no_id',
  ]),
  ['a space', () => 'a.b.c é', 'malformed'],
  ['nothing of a JWT', () => 'an-opaque-token', 'malformed'],
])('a token with %s is a 401, and only the log says why', async (_, makeToken, reason) => {
  const token = await makeToken();
  const { headers, ...answer } = await count(token);
  expect(answer).toMatchObject({ status: 401, code: 40101, msg: 'A valid bearer token is required.', data: null });
  expect(headers.get('www-authenticate')).toBe('Bearer');
  const service = api.stack.services['query-api'];
  expect(await loggedLine(service, headers)).toMatchObject({ status: 401, code: 40101, reason });
  expect(service.output()).not.toContain(token);
});

test('refusals are counted by family and reason, from zero', async () => {
  const metrics = async () => (await fetch(`${api.stack.services['query-api'].opsUrl}/metrics`)).text();
  const series = 'belfry_auth_refusals_total{family="customer",reason="expired"}';
  expect(await metrics()).toContain(`${series} 0`);
  await count(await sign({ exp: inSeconds(-1) }), 'customer');
  expect(await metrics()).toContain(`${series} 1`);
});

test.each([
  ['HS384', () => sign({}, SECRET, 'HS384')],
  ['HS512', () => sign({}, SECRET, 'HS512')],
  ['a start 25 s ahead', () => sign({ nbf: inSeconds(25) })],
  ['the previous secret', () => sign({}, PREVIOUS_SECRET)],
  ['its audience among others', () => sign({ aud: ['account', 'office'] })],
])('a token with %s is accepted', async (_, makeToken) => {
  expect((await count(await makeToken())).status).toBe(200);
});

test("one family's previous secret does not open the other", async () => {
  const claims = { aud: undefined, azp: 'shop', 'https://example.com/claims': { user: { id: 1 } } };
  expect((await count(await sign(claims), 'customer')).status).toBe(200);
  expect((await count(await sign(claims, PREVIOUS_SECRET), 'customer')).status).toBe(401);
});

test('42 and "42" are one id, also below a claim whose name has dots, and the scheme has any case', async () => {
  await (await api.signIn('admin', '42')).receive({});
  await (await api.signIn('customer', '42')).receive({}, {});
  const headers = { authorization: `bearer ${await sign({ sub: 42 })}` };
  expect((await count(undefined, 'admin', { headers })).data.count).toBe(1);
  const claims = { aud: undefined, azp: 'shop', 'https://example.com/claims': { user: { id: 42 } } };
  expect((await count(await sign(claims), 'customer')).data.count).toBe(2);
});

test('a remembered token still expires', async () => {
  let exp: number;
  let token: string;
  // On a busy machine a token can expire before its first request.
  async function useNewToken() {
    exp = inSeconds(2);
    token = await sign({ exp });
    return (await count(token)).status;
  }
  await expect.poll(useNewToken).toBe(200);
  await expect.poll(() => Date.now()).toBeGreaterThan(exp * 1000);
  expect((await count(token)).status).toBe(401);
});

test('belfry token prints a token that opens that inbox', async () => {
  await (await api.signIn('customer', 'auth0|abc')).receive({});
  const token = async (...args) => (await api.stack.cli(['token', ...args])).stdout.trim();
  expect((await count(await token('--customer', 'auth0|abc'), 'customer')).data.count).toBe(1);
  expect((await count(await token('--account', 'auth0|abc'))).data.count).toBe(0);
  for (const args of [[], ['--account', ''], ['--account', '1', '--customer', '1']]) {
    expect(await api.stack.cli(['token', ...args])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('--account'),
    });
  }
});
