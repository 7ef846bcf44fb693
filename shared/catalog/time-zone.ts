// An Intl.DateTimeFormat takes about 30 kB outside the heap, where it does not hasten a collection. So there is one
// for each zone and a few for each language, and none for each pair of the two.
import { memoize } from './memoize.js';
import { DAY, MINUTE } from './time.js';

/** The zone of someone who has none, where neither `TIME_ZONE` nor the catalog names one. */
export const DEFAULT_TIME_ZONE = 'Asia/Shanghai';

/** What a time zone must be, as the end of a sentence. */
export const TIME_ZONE_RULE = 'must be an IANA time zone like Asia/Shanghai, or an offset like +05:30';

/** The time that a zone keeps at some instant. */
interface ZoneTime {
  /** Minutes ahead of UTC. */
  offset: number;
  /** In English. Many zones share one: "Central European Summer Time". */
  name: string;
}

const MAX_NAME_LENGTH = 64;
// IANA has about 600 names.
const CACHED_ZONES = 1000;
const CACHED_DAYS_PER_ZONE = 100;
const CACHED_LOCALES = 1000;
const CACHED_NAMES_PER_LOCALE = 500;

const OFFSET = /^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?$/i;
const MAX_OFFSET = 14 * 60;
// Intl takes these for one zone each, although CST is China's as well as Chicago's, and BST is London's and Dhaka's.
const AMBIGUOUS_ABBREVIATION = /^(?!GMT|UCT|[CEMW]ET|[HJ]ST)[A-Z]{2}T$/i;

/** The minutes by which a zone like `+05:30` or `UTC+9` is ahead of UTC, or undefined for any other zone. */
export function fixedOffsetOf(timeZone: string): number | undefined {
  const [, sign, hours, minutes = 0] = OFFSET.exec(timeZone) ?? [];
  if (sign === undefined) return undefined;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** Writes an offset as `+05:30`. */
function formatOffset(offset: number): string {
  const hoursAndMinutes = new Date(Math.abs(offset) * MINUTE).toISOString().slice(11, 16);
  return `${offset < 0 ? '-' : '+'}${hoursAndMinutes}`;
}

/** The key is a zone's name in small letters. It throws if Intl does not know the zone. */
const clockIn = memoize(CACHED_ZONES, (timeZone: string): Intl.DateTimeFormat => {
  const fields = { day: 'numeric', hour: 'numeric', minute: 'numeric', hourCycle: 'h23' } as const;
  return new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'long', ...fields });
});

const readZone = memoize(CACHED_ZONES, (text: string): string | null => {
  const name = text.trim();
  // Intl reads an offset only from Node 22 on, and never with "UTC" before it.
  const offset = fixedOffsetOf(name);
  if (offset !== undefined) return Math.abs(offset) <= MAX_OFFSET ? formatOffset(offset) : null;
  if (!/^[A-Z]/i.test(name) || AMBIGUOUS_ABBREVIATION.test(name)) return null;
  try {
    const { timeZone } = clockIn(name.toLowerCase()).resolvedOptions();
    // Intl corrects the case, but it also replaces some current names by old ones: Asia/Kolkata by Asia/Calcutta.
    return timeZone.toLowerCase() === name.toLowerCase() ? timeZone : name;
  } catch {
    return null;
  }
});

/** An IANA zone's name or an offset like `+05:30`, or null if the value is neither. */
export function toTimeZone(value: unknown): string | null {
  return typeof value === 'string' && value.length <= MAX_NAME_LENGTH ? readZone(value) : null;
}

function readClock(clock: Intl.DateTimeFormat, instant: number): ZoneTime {
  const shown = Object.fromEntries(clock.formatToParts(instant).map(({ type, value }) => [type, value]));
  const utc = new Date(instant);
  const ahead = (Number(shown.hour) - utc.getUTCHours()) * 60 + Number(shown.minute) - utc.getUTCMinutes();
  const isSameDay = Number(shown.day) === utc.getUTCDate();
  return { offset: isSameDay ? ahead : ahead - Math.sign(ahead) * (DAY / MINUTE), name: shown.timeZoneName ?? '' };
}

/** Finds a zone's time at an instant. Intl costs microseconds, so it is asked once a day, unless the clocks change. */
const timesIn = memoize(CACHED_ZONES, (timeZone: string): ((instant: number) => ZoneTime) => {
  const offset = fixedOffsetOf(timeZone);
  if (offset !== undefined) return () => ({ offset, name: timeZone });
  const clock = clockIn(timeZone.toLowerCase());
  const atStartOf = memoize(CACHED_DAYS_PER_ZONE, (day: number) => readClock(clock, day * DAY));
  return (instant) => {
    const day = Math.floor(instant / DAY);
    const time = atStartOf(day);
    return time.offset === atStartOf(day + 1).offset ? time : readClock(clock, instant);
  };
});

/** A date whose UTC fields are what a clock in the zone shows. */
export function wallClock(time: Date, timeZone: string): Date {
  const instant = time.getTime();
  return new Date(instant + timesIn(timeZone)(instant).offset * MINUTE);
}

/** Node 20 has the getter, and Node 24 the method. */
type LocaleWithZones = Intl.Locale & { timeZones?: string[]; getTimeZones?(): string[] | undefined };

function zonesOfCountry(locale: string): string[] {
  const full: LocaleWithZones = new Intl.Locale(locale).maximize();
  return full.getTimeZones?.() ?? full.timeZones ?? [];
}

/** Finds the short name by which a locale's readers know a time that their own country keeps. */
const localNamesIn = memoize(CACHED_LOCALES, (locale: string) => {
  const zones = ['UTC', ...zonesOfCountry(locale)];
  const shortNames = new Map<string, string>();
  return ({ offset, name }: ZoneTime, instant: number): string => {
    // Moscow Standard Time has stood for more than one offset.
    const key = `${offset} ${name}`;
    let shortName = shortNames.get(key);
    if (shortName === undefined) {
      const timeZone = zones.find((zone) => timesIn(zone)(instant).name === name);
      shortName = timeZone ? shortNameOf(locale, timeZone, instant) : nameOfOffset(offset);
      if (shortNames.size < CACHED_NAMES_PER_LOCALE) shortNames.set(key, shortName);
    }
    return shortName;
  };
});

function shortNameOf(locale: string, timeZone: string, instant: number): string {
  const parts = new Intl.DateTimeFormat([locale, 'en'], { timeZone, timeZoneName: 'short' }).formatToParts(instant);
  return parts.find(({ type }) => type === 'timeZoneName')?.value ?? timeZone;
}

/** `GMT+9` or `GMT+5:30`, as Intl writes a zone for which a language has no name. */
function nameOfOffset(offset: number): string {
  return offset === 0 ? 'GMT' : `GMT${formatOffset(offset).replace(/(?<=[+-])0|:00/g, '')}`;
}

/** A zone's short name for a locale's readers: `MESZ` or `EDT` for a time of their own country, or else `GMT+2`. */
export function zoneName(time: Date, timeZone: string, locale: string): string {
  const instant = time.getTime();
  return localNamesIn(locale)(timesIn(timeZone)(instant), instant);
}
