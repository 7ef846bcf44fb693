import { SignJWT } from 'jose';
import type { Family } from '../contract/constants.js';
import type { Settings } from './settings.js';

/** What the names of each family's auth settings begin with. */
export const SETTING_PREFIXES = { admin: 'ADMIN', customer: 'CUSTOMER' } as const satisfies Record<Family, string>;

/** Puts a value at a dotted path. */
function setClaim(claims: Record<string, unknown>, path: string, value: string): void {
  const [name = '', ...rest] = path.split('.');
  claims[name] ??= rest.length > 0 ? {} : value;
  if (rest.length > 0) setClaim(claims[name] as Record<string, unknown>, rest.join('.'), value);
}

/**
 * Signs a token that query-api accepts under the same settings. It throws unless the family has a shared secret, and
 * for a `tenant` a tenant claim.
 */
export async function signToken(
  settings: Settings,
  family: Family,
  id: string,
  { ttlSeconds = 3600, tenant }: { ttlSeconds?: number; tenant?: string | undefined } = {},
): Promise<string> {
  const prefix = SETTING_PREFIXES[family];
  const secret = settings.get(`${prefix}_JWT_SECRET`);
  const claims = {
    iss: settings.optional(`${prefix}_JWT_ISSUER`),
    [settings.get(`${prefix}_JWT_AUDIENCE_CLAIM`)]: settings.optional(`${prefix}_JWT_AUDIENCE`),
  };
  setClaim(claims, settings.get(`${prefix}_ID_CLAIM`), id);
  if (tenant) setClaim(claims, settings.get(`${prefix}_TENANT_CLAIM`), tenant);
  return new SignJWT(claims)
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
    .setIssuedAt()
    .setExpirationTime(Math.floor(Date.now() / 1000) + ttlSeconds)
    .sign(Buffer.from(secret));
}
