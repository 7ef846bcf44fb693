import { expect, test } from 'vitest';
import { Settings } from '../../../shared/runtime/settings.js';
import { readAuthRules } from './rules.js';

const [ONE, TWO] = ['1', '2'].map((digit) => digit.repeat(32));
const SAME_SECRET = { ADMIN_JWT_SECRET: ONE, CUSTOMER_JWT_SECRET: ONE };
const SAME_URL = { ADMIN_AUTH_URL: 'http://host/me', CUSTOMER_AUTH_URL: 'http://HOST:80/me' };
const jwks = (prefix, audience) => ({
  [`${prefix}_JWKS_URL`]: `http://host/${prefix}`,
  [`${prefix}_JWT_ISSUER`]: 'host',
  [`${prefix}_JWT_AUDIENCE`]: audience,
});

test.each([
  [{}, 'ADMIN_JWT_SECRET'],
  [{ ADMIN_JWT_SECRET: 'short' }, 'ADMIN_JWT_SECRET must be at least 32 bytes'],
  [{ ADMIN_JWT_SECRET: ONE, ADMIN_AUTH_URL: 'http://host' }, 'both set'],
  [jwks('CUSTOMER', ''), 'CUSTOMER_JWT_AUDIENCE is not set'],
  [{ ADMIN_AUTH_URL: 'http://host', ADMIN_JWT_ISSUER: 'host' }, 'ADMIN_JWT_ISSUER cannot be checked'],
  [{ ADMIN_AUTH_URL: 'http://user:password@host' }, 'ADMIN_AUTH_URL must not'],
  [SAME_SECRET, 'the same token'],
  [{ ...SAME_SECRET, ADMIN_JWT_AUDIENCE: 'office' }, 'the same token'],
  [{ ...SAME_SECRET, CUSTOMER_ID_CLAIM: 'customer_id' }, 'the same token'],
  [{ ...jwks('ADMIN', 'app'), ...jwks('CUSTOMER', 'app') }, 'the same token'],
  [SAME_URL, 'the same token'],
  [{ ADMIN_JWT_SECRET: ONE, CUSTOMER_JWT_SECRET: TWO, CUSTOMER_JWT_PREVIOUS_SECRET: ONE }, 'the same token'],
  [{ ADMIN_JWT_SECRET: ONE, ADMIN_JWT_PREVIOUS_SECRET: 'short' }, 'PREVIOUS_SECRET must be at least 32 bytes'],
  [{ ADMIN_JWT_SECRET: ONE, CUSTOMER_JWT_PREVIOUS_SECRET: TWO }, 'without CUSTOMER_JWT_SECRET'],
  [{ ADMIN_JWT_SECRET: ONE, ADMIN_JWT_AUDIENCE_CLAIM: 'azp' }, 'without ADMIN_JWT_AUDIENCE'],
  [{ ADMIN_JWT_SECRET: `-----BEGIN PUBLIC KEY-----\n${ONE}` }, 'ADMIN_JWT_SECRET must be a shared secret'],
])('%j stops the start', (env, reason) => {
  expect(() => readAuthRules(new Settings(env))).toThrow(reason);
});

test.each([
  [{ ADMIN_JWT_SECRET: ONE, CUSTOMER_JWT_SECRET: TWO }, false],
  [{ ...SAME_SECRET, ADMIN_JWT_ISSUER: 'office', CUSTOMER_JWT_ISSUER: 'shop' }, true],
  [{ ...jwks('ADMIN', 'office'), ...jwks('CUSTOMER', 'shop') }, true],
  [{ ...SAME_URL, CUSTOMER_ID_CLAIM: 'customer_id' }, true],
])('%j tells the families apart', (env, checksOther) => {
  expect(Boolean(readAuthRules(new Settings(env)).admin.otherFamily)).toBe(checksOther);
});
