import { memoize } from './memoize.js';

// RFC 3339, and the other spellings that name one instant. Java leaves out seconds that are 0 and may add "[Zone]",
// strftime writes "+0800", PostgreSQL "+08", and Ruby and Go put a space before the offset.
const DATE = /(\d{4})-?(\d\d)-?(\d\d)/;
const CLOCK = /([01]\d|2[0-3]):?([0-5]\d)(?::?([0-5]\d|60)(?:[.,](\d+))?)?/;
const OFFSET = /(?:[Zz]|[Uu][Tt][Cc]|[Gg][Mm][Tt]|([+-])([01]\d|2[0-3])(?::?([0-5]\d)(?::([0-5]\d))?)?)/;
const ZONE_NAME = /(?:\[[A-Za-z0-9_/+:-]+\]|(?<=\d) [A-Za-z]{2,5})?/;

/** The form of a time. It has no flag, since a JSON Schema is made of it too. */
export const TIME_PATTERN = new RegExp(`^${DATE.source}[Tt ]${CLOCK.source} ?${OFFSET.source}${ZONE_NAME.source}$`);

/** The start of Go's zero time, which west of Greenwich falls on the last day of year 0. */
export const ZERO_TIME_PATTERN = /^(?:0001-|0000-12-31)/;

/** Milliseconds in a minute. */
export const MINUTE = 60_000;

/** Milliseconds in a day. */
export const DAY = 86_400_000;

// Outside these years `toISOString` writes a form that PostgreSQL refuses.
const EARLIEST = Date.parse('0001-01-01T00:00:00.000Z');
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');

function toSeconds(hours?: string, minutes?: string, seconds?: string): number {
  return (Number(hours ?? 0) * 60 + Number(minutes ?? 0)) * 60 + Number(seconds ?? 0);
}

/** Reads a time with an offset, to the millisecond. Unlike `Date.parse`, it refuses 30 February. */
export function parseTime(text: string): Date | undefined {
  const parts = TIME_PATTERN.exec(text);
  if (!parts) return undefined;
  const [, year, month, day, hour, minute, second, decimals, sign, offsetHours, offsetMinutes, offsetSeconds] = parts;
  const time = new Date(0);
  const midnight = time.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  if (time.getUTCMonth() !== Number(month) - 1) return undefined;
  const offset = (sign === '-' ? -1 : 1) * toSeconds(offsetHours, offsetMinutes, offsetSeconds);
  const milliseconds = decimals ? Number(decimals.slice(0, 3).padEnd(3, '0')) : 0;
  time.setTime(midnight + (toSeconds(hour, minute, second) - offset) * 1000 + milliseconds);
  return time;
}

/** Reads a `Date`, or a time with an offset, as milliseconds since the epoch. */
export function toInstant(given: unknown): number | undefined {
  const time = typeof given === 'string' ? parseTime(given) : given;
  return time instanceof Date && !Number.isNaN(time.getTime()) ? time.getTime() : undefined;
}

/** Reads a calendar day like `2031-05-20` as its first instant in UTC. */
export function parseDay(text: string): Date | undefined {
  return /^\d{4}-\d\d-\d\d$/.test(text) ? parseTime(`${text}T00:00Z`) : undefined;
}

// `toISOString` is slow, and the events of one batch share a few times.
const CACHED_TIMES = 100;

/** A time in ISO 8601, brought into the years 1 to 9999. */
export const toStorableTime = memoize(CACHED_TIMES, (milliseconds: number): string =>
  new Date(Math.min(Math.max(milliseconds, EARLIEST), LATEST)).toISOString(),
);
