import { ApiError } from '../api-error.js';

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
