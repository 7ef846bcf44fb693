const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const UNITS = [
  ['year', 365 * DAY],
  ['month', 30.5 * DAY],
  ['day', DAY],
  ['hour', 60 * MINUTE],
  ['minute', MINUTE],
] as const;

/** How long ago, in the largest whole unit. It is undefined under a minute, and ahead of the browser's clock. */
export function relativeTime(time: string, locale: string, now = Date.now()): string | undefined {
  const age = now - Date.parse(time);
  const [unit, length] = UNITS.find(([, length]) => age >= length) ?? [];
  return unit && new Intl.RelativeTimeFormat(locale).format(-Math.floor(age / length), unit);
}

/** The date and time to the second, in the reader's time zone. */
export function exactTime(time: string, locale: string): string {
  return new Date(time).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'medium' });
}
