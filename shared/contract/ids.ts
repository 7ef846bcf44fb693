import { LIMITS, TARGET_ID_PATTERN } from './constants.js';

const RECIPIENT_ID_PATTERN = new RegExp(`^[^\\p{Cc}\\p{Cs}]{1,${LIMITS.recipientIdLength}}$`, 'u');

/** Whether a value is what Go sends for an id that was never set. 0 and "0" are the same id. */
export function isZeroId(value: unknown): boolean {
  return value === undefined || value === null || value === '' || value === 0 || value === '0';
}

function toId(value: unknown, pattern: RegExp): string | undefined {
  if (isZeroId(value)) return undefined;
  // JSON.parse has already rounded a larger integer, perhaps to somebody else's id.
  const id = Number.isSafeInteger(value) ? String(value) : value;
  return typeof id === 'string' && pattern.test(id) ? id : undefined;
}

/** An account's, customer's or shop's id as a string: 1 to 128 printable characters or an exact integer, never 0. */
export function toRecipientId(value: unknown): string | undefined {
  return toId(value, RECIPIENT_ID_PATTERN);
}

/** A target's id or key as a string, or undefined if it is unset or could hold a URL or a path. */
export function toTargetId(value: unknown): string | undefined {
  const isNegative = typeof value === 'number' && value < 0;
  return isNegative ? undefined : toId(value, TARGET_ID_PATTERN);
}
