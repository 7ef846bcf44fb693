const RFC_3339 =
  /^(\d{4})-(\d\d)-(\d\d)[Tt ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.(\d+))?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))$/;

/** Milliseconds in a day. */
export const DAY = 86_400_000;

// Outside these years `toISOString` writes a form that PostgreSQL refuses.
const EARLIEST = Date.parse('0001-01-01T00:00:00.000Z');
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');

/** Reads an RFC 3339 time with an offset, to the millisecond. Unlike `Date.parse`, it refuses 30 February. */
export function parseTime(text: string): Date | undefined {
  const parts = RFC_3339.exec(text);
  if (!parts) return undefined;
  const [, year, month, day, hour, minute, second, decimals, sign, offsetHours, offsetMinutes] = parts;
  const time = new Date(0);
  const midnight = time.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  if (time.getUTCMonth() !== Number(month) - 1) return undefined;
  const offset = sign ? (sign === '-' ? -1 : 1) * (Number(offsetHours) * 60 + Number(offsetMinutes)) : 0;
  const seconds = (Number(hour) * 60 + Number(minute) - offset) * 60 + Number(second);
  time.setTime(midnight + seconds * 1000 + (decimals ? Number(decimals.slice(0, 3).padEnd(3, '0')) : 0));
  return time;
}

/** A time in ISO 8601, brought into the years 1 to 9999. */
export function toStorableTime(milliseconds: number): string {
  return new Date(Math.min(Math.max(milliseconds, EARLIEST), LATEST)).toISOString();
}
