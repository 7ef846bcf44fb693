import { OpenAPIHono } from '@hono/zod-openapi';
import { expect, test } from 'vitest';
import { Settings } from '../../../shared/runtime/settings.js';
import { readAuthRules } from '../auth/rules.js';
import { addDocs } from './index.js';

const SECRET = { ADMIN_JWT_SECRET: 'private-'.repeat(5) };
const JWKS = {
  ADMIN_JWKS_URL: 'https://private.example/keys',
  ADMIN_JWT_ISSUER: 'private-issuer',
  ADMIN_JWT_AUDIENCE: 'private-audience',
  ADMIN_JWT_AUDIENCE_CLAIM: 'azp',
  ADMIN_TENANT_CLAIM: 'org_id',
};
const AUTH = { ADMIN_AUTH_URL: 'https://private.example/me', ADMIN_ID_CLAIM: 'data.user.id' };

/** The text of each family's part of the page, which no socket is opened for. */
async function readDocs(env, headers = {}) {
  const app = new OpenAPIHono();
  addDocs(app, { rules: readAuthRules(new Settings(env)), exampleIds: {} });
  const page = await (await app.request('http://inbox.example:8080/docs', { headers })).text();
  const [, admin, customer] = page.split('<h2').map((part) =>
    part
      .replace(/<[^>]*>/g, '')
      .replaceAll('&#39;', "'")
      .replaceAll('&quot;', '"'),
  );
  return { page, admin, customer };
}

test.each([
  [SECRET, ['exp, signed with ADMIN_JWT_SECRET', 'sub must be', 'token --account "$ACCOUNT_ID"'], /iss must|tenant/],
  [
    JWKS,
    ['a key of ADMIN_JWKS_URL', 'iss must match ADMIN_JWT_ISSUER', 'azp must match', "org_id is the tenant's"],
    /belfry token/,
  ],
  [AUTH, ['to ADMIN_AUTH_URL', 'data.user.id must be', 'TOKEN="$YOUR_TOKEN"'], /JWT|belfry token/],
])('says what a token must be under these settings, and shows no secret or address: %#', async (env, said, unsaid) => {
  const { page, admin, customer } = await readDocs(env);
  for (const words of said) expect(admin).toContain(words);
  expect(admin).not.toMatch(unsaid);
  expect(customer).toContain('Every request is refused until one of these is set: CUSTOMER_JWT_SECRET');
  expect(page).not.toContain('private');
});

test('gives the address at which it was asked, also behind a proxy with TLS', async () => {
  expect((await readDocs(SECRET)).admin).toContain("API='http://inbox.example:8080'");
  expect((await readDocs(SECRET, { 'x-forwarded-proto': 'https' })).admin).toContain(
    "API='https://inbox.example:8080'",
  );
});
