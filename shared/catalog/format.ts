import { DAY } from './time.js';

/** Writes values for people. Each function throws if it is given something else than it takes. */
export interface Format {
  /** Fen as yuan, with no currency sign: `1250` is `12.50`. */
  yuan(fen: number): string;
  /** The day in `TIME_ZONE`: `2027-01-02`. */
  date(time: Date): string;
  /** The day and minute in `TIME_ZONE`: `2027-01-02 15:04`. */
  time(time: Date): string;
}

const CACHED_DAYS = 10_000;

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`);

function yuan(fen: number): string {
  if (!Number.isSafeInteger(fen)) throw new RangeError('yuan() takes a whole number of fen');
  const cents = Math.abs(fen) % 100;
  return `${fen < 0 ? '-' : ''}${(Math.abs(fen) - cents) / 100}.${twoDigits(cents)}`;
}

/** Finds a zone's offset at an instant. Intl costs microseconds, so it is asked once a day, unless the clocks change. */
function createOffsets(timeZone: string): (instant: number) => number {
  const formatter = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const ask = (instant: number): number => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(formatter.format(instant)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
  const atMidnight = new Map<number, number>();
  const recall = (day: number): number => {
    let offset = atMidnight.get(day);
    if (offset === undefined) {
      offset = ask(day * DAY);
      if (atMidnight.size >= CACHED_DAYS) atMidnight.clear();
      atMidnight.set(day, offset);
    }
    return offset;
  };
  return (instant) => {
    const day = Math.floor(instant / DAY);
    const offset = recall(day);
    return offset === recall(day + 1) ? offset : ask(instant);
  };
}

/** The formatting functions for one time zone. */
export function createFormat(timeZone: string): Format {
  const offsetAt = createOffsets(timeZone);
  const wallClock = (time: Date): Date => new Date(time.getTime() + offsetAt(time.getTime()));
  const dayOf = (clock: Date): string =>
    `${clock.getUTCFullYear()}-${twoDigits(clock.getUTCMonth() + 1)}-${twoDigits(clock.getUTCDate())}`;
  return {
    yuan,
    date: (time) => dayOf(wallClock(time)),
    time: (time) => {
      const clock = wallClock(time);
      return `${dayOf(clock)} ${twoDigits(clock.getUTCHours())}:${twoDigits(clock.getUTCMinutes())}`;
    },
  };
}
