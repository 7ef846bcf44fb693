import { SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { FAMILY_PATHS } from '../../shared/contract/constants.js';
import { call, useApi } from './inbox.js';

const SECRET = 'one secret for both families, of enough bytes';
const api = useApi({
  env: {
    ADMIN_JWT_SECRET: SECRET,
    ADMIN_JWT_AUDIENCE: 'office',
    ADMIN_JWT_ISSUER: 'host',
    CUSTOMER_JWT_SECRET: SECRET,
    CUSTOMER_JWT_AUDIENCE: 'shop',
    CUSTOMER_ID_CLAIM: 'user.id',
  },
});

const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
const CLAIMS = { sub: '7', iss: 'host', aud: 'office', exp: inSeconds(3600) };
const sign = (claims, secret = SECRET, alg = 'HS256') =>
  new SignJWT({ ...CLAIMS, ...claims }).setProtectedHeader({ alg }).sign(Buffer.from(secret));
const count = (token, family = 'admin', init?) =>
  call(`${api.stack.apiUrl}${FAMILY_PATHS[family]}/unread-count`, token, init);

test('every route of the OpenAPI document needs a token of its own family', async () => {
  const { paths } = await call(`${api.stack.apiUrl}/openapi.json`);
  const [admin, customer] = await Promise.all([api.stack.token('admin', 7), api.stack.token('customer', 7)]);
  expect(Object.keys(paths)).toHaveLength(11);
  for (const [path, operations] of Object.entries(paths)) {
    const [own, foreign] = path.startsWith(FAMILY_PATHS.admin) ? [admin, customer] : [customer, admin];
    const ask = (token) =>
      call(api.stack.apiUrl + path.replace('{id}', '987654'), token, { method: Object.keys(operations)[0] });
    const answers = await Promise.all([own, foreign, undefined].map(ask));
    expect([path, ...answers.map((answer) => answer.code)]).toEqual([path, 0, 40101, 40101]);
  }
});

test.each([
  ['another secret', () => sign({}, 'x'.repeat(32))],
  ['another algorithm', () => sign({}, SECRET, 'HS512')],
  ['no signature', () => new UnsecuredJWT(CLAIMS).encode()],
  ['no expiry', () => sign({ exp: undefined })],
  ['a past expiry', () => sign({ exp: inSeconds(-1) })],
  ['a future start', () => sign({ nbf: inSeconds(600) })],
  ['another issuer', () => sign({ iss: 'other' })],
  ['both audiences', () => sign({ aud: ['office', 'shop'] })],
  ...[undefined, '', 0, 1.5, 2 ** 53, true, ['7'], 'a\0', 'x'.repeat(129)].map((sub) => [
    `the id ${JSON.stringify(sub)?.slice(0, 20)}`,
    () => sign({ sub }),
  ]),
  ['nothing of a JWT', () => 'a.b.c é'],
])('a token with %s is a 401', async (_, token) => {
  const answer = await count(await token());
  expect(answer).toMatchObject({ status: 401, code: 40101, data: null });
  expect(answer.headers.get('www-authenticate')).toBe('Bearer');
});

test('42 and "42" are one id, also at a dotted path, and the scheme has any case', async () => {
  await (await api.signIn('admin', '42')).receive({});
  await (await api.signIn('customer', '42')).receive({}, {});
  const headers = { authorization: `bearer ${await sign({ sub: 42 })}` };
  expect((await count(undefined, 'admin', { headers })).data.count).toBe(1);
  expect((await count(await sign({ aud: 'shop', user: { id: 42 } }), 'customer')).data.count).toBe(2);
});

test('a remembered token still expires', async () => {
  const exp = inSeconds(10);
  const token = await sign({ exp });
  expect((await count(token)).status).toBe(200);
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
