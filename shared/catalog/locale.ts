import { memoize } from './memoize.js';

/** One value for each language, by its BCP 47 tag. At least one is given. */
export type ByLocale<Value> = Readonly<Record<string, Value | undefined>>;

/** The language and time zone in which a text is written. */
export interface LocaleAndZone {
  locale: string;
  timeZone: string;
}

/** What `LOCALE` and `TIME_ZONE` are when they are not set. */
export const DEFAULT_LOCALE_AND_ZONE = { locale: 'zh-CN', timeZone: 'Asia/Shanghai' } as const;

const MAX_NAME_LENGTH = 64;
const CACHED_NAMES = 1000;

/** Makes a reader of names that gives null for any that Intl refuses. */
function nameReader(canonical: (name: string) => string): (value: unknown) => string | null {
  const read = memoize(CACHED_NAMES, (name: string): string | null => {
    try {
      return canonical(name.trim());
    } catch {
      return null;
    }
  });
  return (value) => (typeof value === 'string' && value.length <= MAX_NAME_LENGTH ? read(value) : null);
}

/** A BCP 47 tag in its usual spelling (`de_de` is `de-DE`), or null if the value is not one. */
export const toLocale = nameReader((tag) => new Intl.Locale(tag.replaceAll('_', '-')).toString());

/** An IANA time zone's name, or null if the value is not one. */
export const toTimeZone = nameReader((name) => {
  const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
  // Intl corrects the case, but it also replaces some current names by old ones: Asia/Kolkata by Asia/Calcutta.
  return timeZone.toLowerCase() === name.toLowerCase() ? timeZone : name;
});

const subtagsOf = (tag: string): string[] => tag.toLowerCase().split(/[-_]/);

/** The value for the tag itself, else for a shorter form (`de` for `de-AT`), else for the same language elsewhere. */
function closest<Value>(values: ByLocale<Value>, locale: string): Value | undefined {
  if (Object.hasOwn(values, locale) && values[locale] !== undefined) return values[locale];
  const wanted = subtagsOf(locale);
  const sameLanguage = Object.keys(values).filter(
    (tag) => values[tag] !== undefined && subtagsOf(tag)[0] === wanted[0],
  );
  const shorterForms = sameLanguage
    .filter((tag) => subtagsOf(tag).every((subtag) => wanted.includes(subtag)))
    .sort((one, other) => other.length - one.length);
  const tag = shorterForms[0] ?? sameLanguage[0];
  return tag === undefined ? undefined : values[tag];
}

/** The value for a locale: by its exact tag, then by its base language, then by `fallback`, then the first given. */
export function inLocale<Value>(values: ByLocale<Value>, locale: string | undefined, fallback: string): Value {
  return (
    closest(values, locale ?? fallback) ??
    closest(values, fallback) ??
    (Object.values(values).find((value) => value !== undefined) as Value)
  );
}
