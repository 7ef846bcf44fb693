// This file imports nothing, so that the browser bundle can use it. What it knows of languages is CLDR's, through Intl.

/** A BCP 47 tag in its usual spelling, or undefined. It reads POSIX's `de_DE.UTF-8` and Java's `zh_TW_#Hant` too. */
export function toLanguageTag(text: string): string | undefined {
  const tag = text.trim().replace(/(?:[.@]|_#).*/, '');
  const script = /@latin/.test(text) ? 'Latn' : /_#([A-Z][a-z]{3})/.exec(text)?.[1];
  try {
    const locale = new Intl.Locale(tag.replace(/_/g, '-'), { script });
    // BCP 47's grammar allows a longer word, such as "English", but no language has one.
    return /^(?!und)\w{2,3}\b/.test(locale.baseName) ? locale.toString() : undefined;
  } catch {
    return undefined;
  }
}

/** A tag with its likely script and region: `zh-HK` is `zh-Hant-HK`. Norwegian is taken as its usual form, Bokmål. */
const expand = (tag: string): Intl.Locale => new Intl.Locale(tag.replace(/^no\b/, 'nb')).maximize();

/** The main language of the place where this one is spoken: German for Swiss German, and Chinese for Cantonese. */
function neighbourOf({ language }: Intl.Locale): string | undefined {
  const { script, region } = expand(language);
  return region && expand(`und-${script}-${region}`).language;
}

function isInMainRegion({ language, script, region }: Intl.Locale): boolean {
  return region === expand(script ? `${language}-${script}` : language).region;
}

/** How well a text in one language suits a reader of another. 0 is not at all. */
function suitability(readerTag: string, textTag: string): number {
  const reader = expand(readerTag);
  const text = expand(textTag);
  if (text.language !== reader.language && text.language !== neighbourOf(reader)) return 0;
  // These have a second standard, which their other regions share: en-GB, es-419 and pt-PT. A few follow en-US.
  const hasSecondStandard = /^(?:en(?!.*(?:CA|PH|PR))|es|pt)-/.test(reader.baseName);
  const prefersMainRegion = !hasSecondStandard || isInMainRegion(reader);
  const criteriaByWeight = [
    text.language === reader.language,
    text.script === reader.script,
    text.region === reader.region,
    isInMainRegion(text) === prefersMainRegion,
    textTag === readerTag,
    readerTag.startsWith(textTag),
  ];
  return criteriaByWeight.reduce((score, isMet) => score * 2 + Number(isMet), 1);
}

/**
 * The one of the `available` tags that best suits a reader of `wanted`, as it is spelt there, or undefined if none is
 * in their language. A match takes tens of microseconds, so a hot path remembers it.
 */
export function matchLanguage(wanted: string, available: readonly string[]): string | undefined {
  const readerTag = toLanguageTag(wanted);
  const scores = available.map((each) => {
    const textTag = toLanguageTag(each);
    return readerTag && textTag ? suitability(readerTag, textTag) : 0;
  });
  const best = Math.max(0, ...scores);
  return best > 0 ? available[scores.indexOf(best)] : undefined;
}
