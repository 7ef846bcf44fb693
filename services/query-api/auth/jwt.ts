import { createVerifier, TOKEN_ERROR_CODES, type VerifierOptions } from 'fast-jwt';
import { type RefusalReason, TokenRefusedError, type Verified, type Verifier } from './verifier.js';

/** The issuer's clock may be this far ahead of ours. It applies to `nbf` only. */
const NOT_BEFORE_LEEWAY_MS = 30_000;

const REASONS: Partial<Record<string, RefusalReason>> = {
  [TOKEN_ERROR_CODES.invalidAlgorithm]: 'algorithm',
  [TOKEN_ERROR_CODES.missingSignature]: 'algorithm',
  [TOKEN_ERROR_CODES.invalidSignature]: 'signature',
  [TOKEN_ERROR_CODES.verifyError]: 'signature',
  [TOKEN_ERROR_CODES.inactive]: 'not_yet_valid',
};

/** Checks a JWT's signature and times against one key, or throws a `TokenRefusedError`. */
export type KeyCheck = (token: string) => Verified;

/**
 * Makes the check for a secret, or for a public key in PEM. It is synchronous: WebCrypto sends each check to another
 * thread, which costs more than the check.
 */
export function createKeyCheck(key: string, algorithms: string[]): KeyCheck {
  const verify = createVerifier({
    key,
    algorithms: algorithms as VerifierOptions['algorithms'],
    clockTolerance: NOT_BEFORE_LEEWAY_MS,
    // The library would give `exp` the same leeway, so that is checked below.
    ignoreExpiration: true,
  });
  return (token) => {
    let claims: Verified['claims'];
    try {
      claims = verify(token);
    } catch (error) {
      throw new TokenRefusedError(REASONS[(error as { code: string }).code] ?? 'malformed');
    }
    if (typeof claims.exp !== 'number') throw new TokenRefusedError('no_expiry');
    const until = claims.exp * 1000;
    if (until <= Date.now()) throw new TokenRefusedError('expired');
    return { claims, until };
  };
}

/** Gives the verdict of the first key that signed the token. */
export function checkWithAnyKey(checks: KeyCheck[], token: string): Verified {
  for (const check of checks) {
    try {
      return check(token);
    } catch (error) {
      if ((error as TokenRefusedError).reason !== 'signature') throw error;
    }
  }
  throw new TokenRefusedError('signature');
}

/** Checks JWTs that were signed with any of these shared secrets. */
export function secretVerifier(secrets: string[]): Verifier {
  const checks = secrets.map((secret) => createKeyCheck(secret, ['HS256', 'HS384', 'HS512']));
  return async (token) => checkWithAnyKey(checks, token);
}
