import { InvalidEventError } from '../contract/errors.js';
import type { ByLocale } from './locale.js';
import { DAY, toInstant, toStorableTime } from './time.js';

/** A group of types: its name in the inbox, who sees it, and how long its notifications last. */
export interface CategoryDefinition {
  label: ByLocale<string>;
  /** The janitor deletes a row this many days after it was written. */
  keptDays: number;
  /** How long a row is shown when its event has no `expires_at`. Without it, the row is shown until it is deleted. */
  shownDays?: number;
  /** Whether customers see the category. By default only accounts do. */
  customers?: boolean;
  /** Whether a row is kept past `keptDays` for as long as its `expires_at` is in the future. */
  keptWhileShown?: boolean;
  /** Whether every event must have an `expires_at`, or none is used. By default it is used if the event has one. */
  expiresAt?: 'required' | 'ignored';
  /** The name of one of the inbox's icons. */
  icon?: string;
  /** Categories that have the same `tab` share one tab of the drawer, with this label. */
  tab?: ByLocale<string>;
}

/** When a notification that is written now stops being shown, or null for never. `given` is its `data.expires_at`. */
export function expiryOf(category: CategoryDefinition, given: unknown): string | null {
  if (given === undefined && category.expiresAt === 'required') {
    throw new InvalidEventError('data.expires_at is missing.');
  }
  if (given === undefined || category.expiresAt === 'ignored') {
    return category.shownDays === undefined ? null : toStorableTime(Date.now() + category.shownDays * DAY);
  }
  const instant = toInstant(given);
  if (instant !== undefined) return toStorableTime(instant);
  throw new InvalidEventError('data.expires_at must be an RFC 3339 time with an offset.');
}
