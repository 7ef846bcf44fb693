import { KeyObject } from 'node:crypto';
import {
  type CryptoKey,
  createRemoteJWKSet,
  customFetch,
  decodeProtectedHeader,
  errors,
  type JWSHeaderParameters,
} from 'jose';
import { LRUCache } from 'lru-cache';
import { ApiError } from '../api-error.js';
import { checkWithAnyKey, createKeyCheck, type KeyCheck } from './jwt.js';
import { AUTH_TIMEOUT_MS, TokenRefusedError, type Verifier } from './verifier.js';

/** Keys are fetched again this often, and tokens checked again, so that a withdrawn key stops working. */
const KEY_MAX_AGE_MS = 5 * 60_000;
/** An unknown key id fetches the keys at most this often. A new key's tokens are refused for no longer. */
const REFETCH_PAUSE_MS = 1000;
const MIN_RSA_BITS = 2048;
/** A provider's tokens share a few headers. The keys for a header are chosen once in this time, and not for each token. */
const CHOICE_MAX_AGE_MS = 1000;
const MAX_HEADERS = 100;

/** The checks of the keys that fit a header, and when they were chosen. */
interface Choice {
  checks: KeyCheck[];
  madeAt: number;
}

function headerOf(token: string): JWSHeaderParameters {
  try {
    return decodeProtectedHeader(token);
  } catch {
    throw new TokenRefusedError('malformed');
  }
}

function createPublicKeyCheck(key: CryptoKey, algorithm: string): KeyCheck {
  const publicKey = KeyObject.from(key);
  const isWeak = (publicKey.asymmetricKeyDetails?.modulusLength ?? MIN_RSA_BITS) < MIN_RSA_BITS;
  if (isWeak) throw new TokenRefusedError('algorithm');
  // Ed25519 is a newer name for EdDSA, and fast-jwt knows such a key by the older one.
  const algorithms = algorithm === 'Ed25519' ? ['EdDSA', algorithm] : [algorithm];
  return createKeyCheck(String(publicKey.export({ type: 'spki', format: 'pem' })), algorithms);
}

/** Some providers publish what the whole key pair can do, and WebCrypto refuses a public key that claims to sign. */
async function fetchKeySet(url: string, options: RequestInit): Promise<Response> {
  const response = await fetch(url, options);
  if (response.status !== 200) return response;
  const onlyVerify = (name: string, value: unknown): unknown =>
    name === 'key_ops' && Array.isArray(value) ? value.filter((operation) => operation === 'verify') : value;
  // A parser's own error would quote the answer.
  const keySet = await response.json().catch(() => Promise.reject(new errors.JWKSInvalid('No whole JSON answer')));
  return new Response(JSON.stringify(keySet, onlyVerify));
}

/** Checks JWTs against the keys that are published at a URL. jose fetches and chooses the keys. */
export function jwksVerifier(url: string): Verifier {
  const keySet = createRemoteJWKSet(new URL(url), {
    timeoutDuration: AUTH_TIMEOUT_MS,
    cacheMaxAge: KEY_MAX_AGE_MS,
    cooldownDuration: REFETCH_PAUSE_MS,
    [customFetch]: fetchKeySet,
  });
  const checks = new WeakMap<CryptoKey, KeyCheck>();
  const choices = new LRUCache<string, Choice>({ max: MAX_HEADERS });

  /** The key set never gives a key for a symmetric algorithm, or for "none". */
  async function keysFor(header: JWSHeaderParameters): Promise<CryptoKey[]> {
    try {
      return [await keySet(header)];
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey) throw new TokenRefusedError('unknown_key');
      if (error instanceof errors.JOSENotSupported) throw new TokenRefusedError('algorithm');
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw new ApiError('auth_unavailable', { cause: error });
      // A token that names no key matches both the old and the new one while they are rotated.
      const keys: CryptoKey[] = [];
      for await (const key of error) keys.push(key);
      return keys;
    }
  }

  function checkFor(key: CryptoKey, algorithm: string): KeyCheck {
    const check = checks.get(key) ?? createPublicKeyCheck(key, algorithm);
    checks.set(key, check);
    return check;
  }

  async function choose(header: JWSHeaderParameters): Promise<Choice> {
    const keys = await keysFor(header);
    return { checks: keys.map((key) => checkFor(key, String(header.alg))), madeAt: Date.now() };
  }

  return async (token) => {
    const encodedHeader = token.slice(0, token.indexOf('.'));
    let choice = choices.get(encodedHeader);
    if (!choice || Date.now() - choice.madeAt >= CHOICE_MAX_AGE_MS) {
      choice = await choose(headerOf(token));
      choices.set(encodedHeader, choice);
    }
    const { claims, until } = checkWithAnyKey(choice.checks, token);
    return { claims, until: Math.min(until, choice.madeAt + KEY_MAX_AGE_MS) };
  };
}
