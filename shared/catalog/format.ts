import type { Language } from './locale.js';
import { memoize } from './memoize.js';
import { parseDay } from './time.js';
import { wallClock, zoneName } from './time-zone.js';

/** A text for each of a language's plural forms. `other` stands in for any that is left out. */
export type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

/** Writes values for one recipient, in the text's language. Each function throws if it is given something else. */
export interface Format {
  /** An amount in a currency's minor units: `money(1250, 'EUR')` is `12,50 €` in German. */
  money(minorUnits: number, currency: string): string;
  /** A number: `1234.5` is `1.234,5` in German. */
  number(value: number): string;
  /** The form that goes with a count: `plural(2, { one: 'seat', other: 'seats' })` is `seats`. */
  plural(count: number, forms: PluralForms): string;
  /** Fen as yuan, with no currency sign: `1250` is `12.50`. */
  yuan(fen: number): string;
  /** A time's day in the recipient's zone, or the day of a `field.day()`: `2027-01-02`. */
  date(timeOrDay: Date | string): string;
  /** The day and minute in the recipient's zone: `2027-01-02 15:04`. */
  time(time: Date): string;
  /** As `date`, in words: `2. Januar 2027` in German. */
  longDate(timeOrDay: Date | string): string;
  /** As `time`, in words and with the zone's name: `2. Januar 2027 um 15:04 MEZ` in German. */
  longTime(time: Date): string;
}

// Recipients choose their locales, so every cache here has a limit. No formatter depends on a zone.
const CACHED_FORMATTERS = 1000;
const CACHED_FORMATS = 100;
const MAX_DECIMALS = 6;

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

/** Without a second locale, Intl would take the machine's for a language whose formats it lacks. */
const orEnglish = (locale: string): string[] => [locale, 'en'];

/** The key is a locale, and for money a space and the currency. */
const numberFormat = memoize(CACHED_FORMATTERS, (key: string): Intl.NumberFormat => {
  const [locale = '', currency] = key.split(' ');
  if (currency === undefined) return new Intl.NumberFormat(orEnglish(locale), { maximumFractionDigits: MAX_DECIMALS });
  const decimals = decimalsOf(currency);
  return new Intl.NumberFormat(orEnglish(locale), {
    style: 'currency',
    currency,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
});

const pluralRules = memoize(
  CACHED_FORMATTERS,
  (tag: string) => new Intl.PluralRules(orEnglish(tag), { maximumFractionDigits: MAX_DECIMALS }),
);

const longDateFormat = memoize(
  CACHED_FORMATTERS,
  (locale: string) => new Intl.DateTimeFormat(orEnglish(locale), { dateStyle: 'long', timeZone: 'UTC' }),
);

/** Writes a wall clock as a time in UTC, and puts the zone's name where the language has put UTC's. */
const longTimeFormat = memoize(CACHED_FORMATTERS, (locale: string): ((clock: Date, zone: string) => string) => {
  const day = { year: 'numeric', month: 'long', day: 'numeric' } as const;
  const minute = { hour: 'numeric', minute: '2-digit', timeZone: 'UTC', timeZoneName: 'short' } as const;
  const formatter = new Intl.DateTimeFormat(orEnglish(locale), { ...day, ...minute });
  const utc = formatter.formatToParts(0).find(({ type }) => type === 'timeZoneName')?.value ?? 'UTC';
  return (clock, zone) => formatter.format(clock).replace(utc, zone);
});

/** A date whose UTC fields give the day. A calendar day is the same in every zone. */
function dayIn(timeOrDay: Date | string, timeZone: string): Date {
  const day = typeof timeOrDay === 'string' ? parseDay(timeOrDay) : wallClock(timeOrDay, timeZone);
  if (day === undefined) throw new RangeError('A date must be a field.time() or a field.day()');
  return day;
}

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`);

function isoDay(clock: Date): string {
  return `${clock.getUTCFullYear()}-${twoDigits(clock.getUTCMonth() + 1)}-${twoDigits(clock.getUTCDate())}`;
}

function createFormat({ tag, locale }: Language, timeZone: string): Format {
  return {
    money(minorUnits, currency) {
      const code = currency.trim().toUpperCase();
      if (!/^[A-Z]{3}$/.test(code)) throw new RangeError('A currency must be an ISO 4217 code like EUR');
      return numberFormat(`${locale} ${code}`).format(toDecimal(minorUnits, decimalsOf(code)));
    },
    number(value) {
      if (!Number.isFinite(value)) throw new RangeError('number() takes a finite number');
      return numberFormat(locale).format(value);
    },
    plural(count, forms) {
      if (!Number.isFinite(count)) throw new RangeError('plural() takes a finite number');
      if (typeof forms.other !== 'string') throw new TypeError('plural() needs the form "other"');
      return forms[pluralRules(tag).select(count)] ?? forms.other;
    },
    yuan: (fen) => toDecimal(fen, 2),
    date: (timeOrDay) => isoDay(dayIn(timeOrDay, timeZone)),
    time(time) {
      const clock = wallClock(time, timeZone);
      return `${isoDay(clock)} ${twoDigits(clock.getUTCHours())}:${twoDigits(clock.getUTCMinutes())}`;
    },
    longDate: (timeOrDay) => longDateFormat(locale).format(dayIn(timeOrDay, timeZone)),
    longTime: (time) => longTimeFormat(locale)(wallClock(time, timeZone), zoneName(time, timeZone, locale)),
  };
}

const formatsIn = memoize(CACHED_FORMATS, (language: Language) =>
  memoize(CACHED_FORMATS, (timeZone: string) => createFormat(language, timeZone)),
);

/** The formatting functions for a text in this language, and a recipient in this zone. */
export const formatFor = (language: Language, timeZone: string): Format => formatsIn(language)(timeZone);
