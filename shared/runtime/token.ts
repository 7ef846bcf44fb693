import { SignJWT } from 'jose';
import type { Family } from '../contract/constants.js';
import type { Settings } from './settings.js';

/** What the names of each family's auth settings begin with. */
export const SETTING_PREFIXES = { admin: 'ADMIN', customer: 'CUSTOMER' } as const satisfies Record<Family, string>;

/** Signs a token that query-api accepts under the same settings. It throws unless the family has a shared secret. */
export async function signToken(settings: Settings, family: Family, id: string, ttlSeconds = 3600): Promise<string> {
  const prefix = SETTING_PREFIXES[family];
  const secret = settings.get(`${prefix}_JWT_SECRET`);
  const idClaim = settings
    .get(`${prefix}_ID_CLAIM`)
    .split('.')
    .reduceRight<object | string>((value, key) => ({ [key]: value }), id);
  const claims = {
    iss: settings.optional(`${prefix}_JWT_ISSUER`),
    [settings.get(`${prefix}_JWT_AUDIENCE_CLAIM`)]: settings.optional(`${prefix}_JWT_AUDIENCE`),
  };
  return new SignJWT({ ...claims, ...(idClaim as object) })
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
    .setIssuedAt()
    .setExpirationTime(Math.floor(Date.now() / 1000) + ttlSeconds)
    .sign(Buffer.from(secret));
}
