import { createRemoteJWKSet, errors, flattenedVerify, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { ApiError } from '../api-error.js';
import type { AuthRules } from './rules.js';
import { AUTH_TIMEOUT_MS, type Verifier } from './verifier.js';

// Keys are fetched again this often, and tokens checked again, so that a withdrawn key stops working.
const KEY_MAX_AGE_MS = 5 * 60_000;

function sharedSecret(secret: string): JWTVerifyGetKey {
  const key = crypto.subtle.importKey('raw', Buffer.from(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['verify']);
  return () => key;
}

function publishedKeys(url: string): JWTVerifyGetKey {
  const keys = createRemoteJWKSet(new URL(url), {
    timeoutDuration: AUTH_TIMEOUT_MS,
    cacheMaxAge: KEY_MAX_AGE_MS,
    // An unknown key id fetches the keys at most this often. A new key's tokens are refused for no longer.
    cooldownDuration: 1000,
  });
  const tokenFaults = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
  return (header, token) =>
    keys(header, token).catch(async (cause: unknown) => {
      // A token that names no key fits both the old and the new one while they are rotated.
      if (cause instanceof errors.JWKSMultipleMatchingKeys)
        for await (const key of cause) if (await flattenedVerify(token, key).catch(() => false)) return key;
      throw tokenFaults.some((fault) => cause instanceof fault) ? cause : new ApiError('auth_unavailable', { cause });
    });
}

/** Checks JWTs against a shared secret or a JWKS. A token without an expiry is refused. */
export function jwtVerifier({ method, source, issuer, audience }: AuthRules): Verifier {
  const bySecret = method === 'JWT_SECRET';
  const key = bySecret ? sharedSecret(source) : publishedKeys(source);
  // A key set never yields a key for a symmetric algorithm, or for "none".
  const options = { issuer, audience, requiredClaims: ['exp'], algorithms: bySecret ? ['HS256'] : undefined };
  return async (token) => {
    try {
      const { payload } = await jwtVerify(token, key, options);
      const expiry = Number(payload.exp) * 1000;
      return { claims: payload, until: bySecret ? expiry : Math.min(expiry, Date.now() + KEY_MAX_AGE_MS) };
    } catch (error) {
      throw error instanceof ApiError ? error : new ApiError('unauthorized');
    }
  };
}
