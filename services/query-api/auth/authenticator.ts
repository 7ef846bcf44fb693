import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { ApiError } from '../api-error.js';
import { authUrlVerifier } from './auth-url.js';
import { type Holder, holderOf } from './claims.js';
import { FailureLimit } from './failure-limit.js';
import { jwksVerifier } from './jwks.js';
import { secretVerifier } from './jwt.js';
import { type AuthRules, secretsOf } from './rules.js';
import { TokenCache } from './token-cache.js';
import { TokenRefusedError, type Verifier } from './verifier.js';

const BEARER = /^Bearer +([!-~]+)$/i;
/** Bounds the calls that wait for a slow auth URL or key server. */
const MAX_PENDING_CHECKS = 1024;

/** Gives the holder of an `Authorization` header: at once if it is cached. Else it may reject with an `ApiError`. */
export type Authenticator = (header?: string) => Holder | Promise<Holder>;

function verifierFor(rules: AuthRules): Verifier {
  if (rules.method === 'JWT_SECRET') return secretVerifier(secretsOf(rules));
  return rules.method === 'JWKS_URL' ? jwksVerifier(rules.source) : authUrlVerifier(rules.source);
}

/** The authenticator of one family. Without rules it refuses everyone. */
export function createAuthenticator(rules: AuthRules | undefined): Authenticator {
  if (!rules) return () => Promise.reject(new TokenRefusedError('not_configured'));
  const verify = verifierFor(rules);
  const accepted = new TokenCache();
  const failureLimit = rules.method === 'AUTH_URL' ? new FailureLimit() : undefined;
  // Requests that come with one token at the same moment share one check.
  const pendingChecks = new Map<string, Promise<Holder>>();

  const check = async (header: string, digest: string): Promise<Holder> => {
    const token = BEARER.exec(header)?.[1];
    if (!token) throw new TokenRefusedError('malformed');
    const { claims, until } = await verify(token);
    const holder = holderOf(claims, rules);
    accepted.add(digest, holder, until);
    return holder;
  };

  async function startCheck(header: string, digest: string): Promise<Holder> {
    // The requests that are ready are read first. Their checks then run in a row, while the code is in the CPU's caches.
    await setImmediate();
    const known = accepted.get(digest) ?? pendingChecks.get(digest);
    if (known) return known;
    if (pendingChecks.size >= MAX_PENDING_CHECKS) throw new ApiError('overloaded');
    const result = failureLimit?.attempt(digest, () => check(header, digest)) ?? check(header, digest);
    const pending = result.finally(() => pendingChecks.delete(digest));
    pendingChecks.set(digest, pending);
    return pending;
  }

  return (header) => {
    if (!header) return Promise.reject(new TokenRefusedError('missing'));
    const digest = hash('sha256', header, 'binary');
    return accepted.get(digest) ?? startCheck(header, digest);
  };
}
