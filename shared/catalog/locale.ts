import { matchLanguage, toLanguageTag } from '../contract/language.js';
import { memoize } from './memoize.js';

/** One value for each language, by its BCP 47 tag. At least one is given. */
export type ByLocale<Value> = Readonly<Record<string, Value | undefined>>;

/** The language of someone who has none, where neither `LOCALE` nor the catalog names one. */
export const DEFAULT_LOCALE = 'zh-CN';

/** What a locale must be, as the end of a sentence. */
export const LOCALE_RULE = 'must be a language tag like en or zh-CN';

/** The language in which one reader gets a text. */
export interface Language {
  /** The text's key in its `ByLocale`, as the catalog spells it. */
  key: string;
  /** The text's own tag, which its plurals follow. */
  tag: string;
  /** What its numbers and dates follow: `de-CH` for a German text and a Swiss reader, and `de` for a Japanese one. */
  locale: string;
}

const MAX_TAG_LENGTH = 64;
// People and requests choose their tags, so these caches have a limit. Their entries are short strings.
const CACHED_TAGS = 5000;
const CACHED_SETS_OF_LANGUAGES = 100;

const readTag = memoize(CACHED_TAGS, (text: string): string | null => {
  const tag = toLanguageTag(text);
  // CLDR has a script for every language that it knows, and none for a country's code like "jp".
  return tag && new Intl.Locale(tag).maximize().script ? tag : null;
});

/** A known language's BCP 47 tag in its usual spelling (`de_de` is `de-DE`), or null if the value is not one. */
export function toLocale(value: unknown): string | null {
  return typeof value === 'string' && value.length <= MAX_TAG_LENGTH ? readTag(value) : null;
}

function languageOf(key: string, reader: string): Language {
  const tag = toLanguageTag(key) ?? key;
  const [written, read] = [new Intl.Locale(tag).maximize(), new Intl.Locale(reader).maximize()];
  const isReadersOwn = written.language === read.language && written.script === read.script;
  const namesMoreThanLanguage = reader.includes('-');
  return { key, tag, locale: isReadersOwn && namesMoreThanLanguage ? reader : tag };
}

function chooseLanguage(keys: string[], own: string | undefined, fallback: string | undefined): Language {
  const named = [own, fallback].filter((tag) => tag !== undefined);
  // Someone whose language is known, and is not among these, is likeliest to read English.
  for (const reader of named.length > 0 ? [...named, 'en'] : [DEFAULT_LOCALE]) {
    const key = matchLanguage(reader, keys);
    if (key !== undefined) return languageOf(key, reader);
  }
  const [first = DEFAULT_LOCALE] = keys;
  return languageOf(first, DEFAULT_LOCALE);
}

/** Most of a catalog's texts and labels have the same languages, and so share one cache. */
const chooserAmong = memoize(CACHED_SETS_OF_LANGUAGES, (languages: string) => {
  const [fallback, ...keys] = languages.split(',');
  return memoize(CACHED_TAGS, (own: string | null) => chooseLanguage(keys, own ?? undefined, fallback || undefined));
});

/**
 * Makes the function that chooses among these values' languages: the reader's own, then `fallback`, then English, then
 * the first. With neither an own language nor a `fallback`, it is Chinese or else the first.
 */
export function languageChooser(
  values: ByLocale<unknown>,
  fallback: string | undefined,
): (locale: string | null | undefined) => Language {
  const keys = Object.keys(values).filter((key) => values[key] !== undefined);
  const choose = chooserAmong([fallback, ...keys].join());
  return (locale) => choose(toLocale(locale));
}

/** The value in the language that `languageChooser` chooses. */
export function inLocale<Value>(values: ByLocale<Value>, locale: string | undefined, fallback?: string): Value {
  return values[languageChooser(values, fallback)(locale).key] as Value;
}
