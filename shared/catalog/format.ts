import { memoize } from './memoize.js';
import { DAY } from './time.js';

/** Writes values for one recipient. Each function throws if it is given something else than it takes. */
export interface Format {
  /** An amount in a currency's minor units, in the recipient's format: `money(1250, 'EUR')` is `12,50 €` in German. */
  money(minorUnits: number, currency: string): string;
  /** A number in the recipient's format: `1234.5` is `1.234,5` in German. */
  number(value: number): string;
  /** Fen as yuan, with no currency sign: `1250` is `12.50`. */
  yuan(fen: number): string;
  /** The day in the recipient's time zone: `2027-01-02`. */
  date(time: Date): string;
  /** The day and minute in the recipient's time zone: `2027-01-02 15:04`. */
  time(time: Date): string;
}

// Recipients choose their locales and zones, so every cache here has a limit.
const CACHED_FORMATTERS = 1000;
const CACHED_DAYS_PER_ZONE = 1000;

// ISO 4217's currencies whose minor unit is not a hundredth. Intl knows only how many decimals are usually shown,
// which for some, like the rupiah, is fewer.
const CURRENCIES_BY_DECIMALS = [
  [0, 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF'],
  [3, 'BHD IQD JOD KWD LYD OMR TND'],
  [4, 'CLF UYW'],
] as const;

function decimalsOf(currency: string): number {
  return CURRENCIES_BY_DECIMALS.find(([, codes]) => codes.includes(currency))?.[0] ?? 2;
}

/** Minor units as a decimal number. It is text, since a division would round large amounts. */
function toDecimal(minorUnits: number, decimals: number): `${number}` {
  if (!Number.isSafeInteger(minorUnits)) throw new RangeError('An amount must be a whole number of minor units');
  const digits = String(Math.abs(minorUnits)).padStart(decimals + 1, '0');
  const unsigned = decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
  return (minorUnits < 0 ? `-${unsigned}` : unsigned) as `${number}`;
}

/** The key is a list of locales, and for money a space and the currency. */
const numberFormat = memoize(CACHED_FORMATTERS, (key: string): Intl.NumberFormat => {
  const [locales = '', currency] = key.split(' ');
  if (currency === undefined) return new Intl.NumberFormat(locales.split(','), { maximumFractionDigits: 6 });
  const decimals = decimalsOf(currency);
  return new Intl.NumberFormat(locales.split(','), {
    style: 'currency',
    currency,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
});

/** Finds a zone's offset at an instant. Intl costs microseconds, so it is asked once a day, unless the clocks change. */
const offsetsIn = memoize(CACHED_FORMATTERS, (timeZone: string): ((instant: number) => number) => {
  const formatter = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const offsetAt = (instant: number): number => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(formatter.format(instant)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
  const offsetAtStartOf = memoize(CACHED_DAYS_PER_ZONE, (day: number) => offsetAt(day * DAY));
  return (instant) => {
    const day = Math.floor(instant / DAY);
    const offset = offsetAtStartOf(day);
    return offset === offsetAtStartOf(day + 1) ? offset : offsetAt(instant);
  };
});

/** A date whose UTC fields are what a clock in the zone shows. */
function wallClock(time: Date, timeZone: string): Date {
  return new Date(time.getTime() + offsetsIn(timeZone)(time.getTime()));
}

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`);

function dayOf(clock: Date): string {
  return `${clock.getUTCFullYear()}-${twoDigits(clock.getUTCMonth() + 1)}-${twoDigits(clock.getUTCDate())}`;
}

/** The formatting functions for one recipient. Numbers follow `fallback` if Intl has no data for the locale. */
export function formatFor(locale: string, timeZone: string, fallback: string): Format {
  return {
    money(minorUnits, currency) {
      const code = currency.trim().toUpperCase();
      if (!/^[A-Z]{3}$/.test(code)) throw new RangeError('A currency must be an ISO 4217 code like EUR');
      return numberFormat(`${locale},${fallback} ${code}`).format(toDecimal(minorUnits, decimalsOf(code)));
    },
    number(value) {
      if (!Number.isFinite(value)) throw new RangeError('number() takes a finite number');
      return numberFormat(`${locale},${fallback}`).format(value);
    },
    yuan: (fen) => toDecimal(fen, 2),
    date: (time) => dayOf(wallClock(time, timeZone)),
    time(time) {
      const clock = wallClock(time, timeZone);
      return `${dayOf(clock)} ${twoDigits(clock.getUTCHours())}:${twoDigits(clock.getUTCMinutes())}`;
    },
  };
}
