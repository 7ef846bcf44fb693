import { LRUCache } from 'lru-cache';
import { isJsonObject } from '../../../shared/contract/envelope.js';
import { toRecipientId } from '../../../shared/contract/ids.js';
import { ApiError } from '../api-error.js';
import { authUrlVerifier } from './auth-url.js';
import { jwtVerifier } from './jwt.js';
import type { AuthRules } from './rules.js';

const BEARER = /^Bearer +([!-~]+)$/i;
const CACHE_BYTES = 16 * 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 150;

/** Gives the recipient id behind an `Authorization` header, at once if the token is remembered, or throws. */
export type Authenticator = (header?: string) => string | Promise<string>;

function claimAt(claims: Record<string, unknown>, path: string): unknown {
  // Namespaced claims, such as https://example.com/id, have dots in their own name.
  if (Object.hasOwn(claims, path)) return claims[path];
  return path.split('.').reduce<unknown>((value, key) => (isJsonObject(value) ? value[key] : undefined), claims);
}

function fits(claims: Record<string, unknown>, { method, issuer, audience, idClaim }: AuthRules): boolean {
  if (method === 'AUTH_URL') return toRecipientId(claimAt(claims, idClaim)) !== undefined;
  return (!issuer || claims.iss === issuer) && (!audience || [claims.aud].flat().includes(audience));
}

function refuse(): never {
  throw new ApiError('unauthorized');
}

/** The authenticator of one family. Without rules it refuses everyone. */
export function createAuthenticator(rules: AuthRules | undefined): Authenticator {
  if (!rules) return refuse;
  const verify = rules.method === 'AUTH_URL' ? authUrlVerifier(rules.source) : jwtVerifier(rules);
  const checking = new Map<string, Promise<string>>();
  const remembered = new LRUCache<string, { id: string; until: number }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (_, header) => header.length + ENTRY_OVERHEAD_BYTES,
  });

  const check = async (header: string): Promise<string> => {
    const { claims, until } = await verify(BEARER.exec(header)?.[1] ?? refuse());
    if (rules.rival && fits(claims, rules.rival)) refuse();
    const id = toRecipientId(claimAt(claims, rules.idClaim)) ?? refuse();
    remembered.set(header, { id, until });
    return id;
  };

  return (header = '') => {
    const known = remembered.get(header);
    if (known && Date.now() < known.until) return known.id;
    const pending = checking.get(header) ?? check(header).finally(() => checking.delete(header));
    checking.set(header, pending);
    return pending;
  };
}
