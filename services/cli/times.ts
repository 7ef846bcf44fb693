import { DAY, MINUTE, parseDay, parseTime } from '../../shared/catalog/time.js';
import { UsageError } from '../../shared/contract/errors.js';

const EXAMPLE = '2027-01-02T15:04:05+08:00';

/** The names of each unit, and its milliseconds. A lone "M" is left out, since it often means a month. */
const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^m$/, MINUTE],
  [/^(mins?|minutes?)$/i, MINUTE],
  [/^(h|hrs?|hours?)$/i, 60 * MINUTE],
  [/^(d|days?)$/i, DAY],
  [/^(w|weeks?)$/i, 7 * DAY],
];

const AMOUNT = /(\d{1,5}(?:\.\d+)?) *([a-z]+) */gi;
const AGE = new RegExp(`^-?((?:${AMOUNT.source})+?)(?: ago)?$`, 'i');

/** The milliseconds of "90m", "1h30m" or "2 days ago". */
function parseAge(text: string): number | undefined {
  const amounts = AGE.exec(text)?.[1];
  if (amounts === undefined) return undefined;
  let milliseconds = 0;
  for (const [, count, name] of amounts.matchAll(AMOUNT)) {
    const unit = UNITS.find(([names]) => names.test(name as string));
    if (!unit) return undefined;
    milliseconds += Number(count) * unit[1];
  }
  return milliseconds;
}

/** Reads an option's time, which must name its zone. `orElse` ends the advice for a text that is no time. */
export function readInstant(option: string, given: string, orElse = ''): Date {
  const text = given.trim();
  const time = parseTime(text);
  if (time) return time;
  if (parseTime(`${text}Z`)) throw new UsageError(`${option} has no zone. End it with one like Z or +08:00.`);
  if (parseDay(text)) {
    throw new UsageError(
      `${option} is a day, which begins at another time in each zone. Write ${text}T00:00Z for UTC.`,
    );
  }
  throw new UsageError(`${option} must be a time with a zone, like ${EXAMPLE}${orElse}.`);
}

function readTime(option: string, given: string, now: Date): Date {
  const age = given.trim() === 'now' ? 0 : parseAge(given.trim());
  if (age === undefined) return readInstant(option, given, ', or an age like 30m, 2h or 7d');
  return new Date(now.getTime() - age);
}

/** From `since`, up to but not including `until`. */
export interface Span {
  since: Date;
  until: Date | null;
}

/** Reads `--since` and `--until`. Each is a time with a zone, or how long ago it was. */
export function readSpan(options: { since: string; until?: string | undefined }, now = new Date()): Span {
  const since = readTime('--since', options.since, now);
  const until = options.until === undefined ? null : readTime('--until', options.until, now);
  if (since > now) throw new UsageError(`--since is in the future: it is now ${now.toISOString()}. Check its zone.`);
  if (until && until <= since) throw new UsageError(`--until must be after --since, which is ${since.toISOString()}.`);
  return { since, until };
}
