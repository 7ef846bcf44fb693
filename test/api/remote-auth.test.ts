import { SignJWT } from 'jose';
import { afterAll, expect, test } from 'vitest';
import { keyPair, startHost } from './host.js';
import { call, insertRows, times, useApi } from './inbox.js';

const [first, second] = await Promise.all([keyPair('first', 'RS256'), keyPair('second', 'ES256')]);

const host = await startHost();
const { origin, holders, asked } = host;
afterAll(host.stop);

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
  for (host.keySet of [
    [500, 'down'],
    [200, '<html>'],
    [200, {}],
  ]) {
    expect(await asAdmin(await first.sign())).toMatchObject({ status: 503, code: 50302 });
  }
  host.keySet = [200, { keys: [first.jwk] }];
  expect((await asAdmin(await first.sign())).data.count).toBe(1);
  const keyAsSecret = new SignJWT({ sub: '7', iss: 'host', aud: 'office' })
    .setProtectedHeader({ alg: 'HS256', kid: 'first' })
    .setExpirationTime('1h')
    .sign(Buffer.from(JSON.stringify(first.jwk)));
  for (const token of [first.sign({ aud: 'shop' }), first.sign({ iss: 'x' }), second.sign(), keyAsSecret, 'opaque']) {
    expect((await asAdmin(await token)).status).toBe(401);
  }
  host.keySet = [200, { keys: [first.jwk, second.jwk] }];
  await expect.poll(async () => (await asAdmin(await second.sign())).status).toBe(200);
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
])('auth URL: the reply %i %j gives %i, and one such reply is not final', async (status, body, code) => {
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

test('auth URL: a refused token that is sent 60 times reaches the host a few times', async () => {
  const startedAt = Date.now();
  for (const _ of times(60)) expect((await asCustomer('signed-out')).status).toBe(401);
  const pauses = Math.floor((Date.now() - startedAt) / 10_000);
  expect(asked.filter((token) => token === 'signed-out').length).toBeLessThanOrEqual(3 * (pauses + 1));
});
