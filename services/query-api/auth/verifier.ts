import { ApiError } from '../api-error.js';

/** What a token, or the host's reply about it, says. */
export type Claims = Record<string, unknown>;

/** The claims of a valid token, and until when (in milliseconds since 1970) they are trusted without a new check. */
export interface Verified {
  claims: Claims;
  until: number;
}

/** Checks a token. It throws a `TokenRefusedError` if the token is bad, and `auth_unavailable` if it cannot tell. */
export type Verifier = (token: string) => Promise<Verified>;

/** How long a key server or an auth URL has to answer. */
export const AUTH_TIMEOUT_MS = 3000;

/** Why a token is refused. The manual explains each. */
export const REFUSAL_REASONS = [
  'missing',
  'malformed',
  'algorithm',
  'signature',
  'unknown_key',
  'expired',
  'no_expiry',
  'not_yet_valid',
  'issuer',
  'audience',
  'no_id',
  'both_families',
  'refused_by_host',
  'not_configured',
] as const;
export type RefusalReason = (typeof REFUSAL_REASONS)[number];

/** A 401. The reason goes to the log and the metrics, and never to the caller. */
export class TokenRefusedError extends ApiError {
  constructor(
    readonly reason: RefusalReason,
    /** The claim that was looked for, when a setting names it. */
    readonly claim?: string,
  ) {
    super('unauthorized');
  }
}
