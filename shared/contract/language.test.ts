import { expect, test } from 'vitest';
import { matchLanguage, toLanguageTag } from './language.js';

// The expected languages are model-labelled.
test.each([
  ['zh-HK', 'zh-CN zh-TW', 'zh-TW'],
  ['zh-Hant', 'zh-CN zh-TW', 'zh-TW'],
  ['zh-MO', 'zh zh-Hant', 'zh-Hant'],
  ['zh-Hans-HK', 'zh-HK zh-CN', 'zh-CN'],
  ['zh-CN', 'zh-Hant zh-Hans', 'zh-Hans'],
  ['zh-SG', 'zh-TW zh-CN', 'zh-CN'],
  ['zh', 'zh-TW zh-CN', 'zh-CN'],
  ['zh-TW', 'en zh-CN', 'zh-CN'],
  ['yue', 'en zh-CN zh-TW', 'zh-TW'],
  ['sr-ME', 'sr sr-Latn', 'sr-Latn'],
  ['sr_RS@latin', 'sr sr-Latn', 'sr-Latn'],
  ['no', 'en nb zh', 'nb'],
  ['nb-NO', 'en no', 'no'],
  ['nn', 'en nb', 'nb'],
  ['nn', 'nb nn', 'nn'],
  ['tl', 'en tl zh', 'tl'],
  ['fil-PH', 'en tl', 'tl'],
  ['iw', 'en he', 'he'],
  ['id', 'en in', 'in'],
  ['gsw', 'en de', 'de'],
  ['de_DE.UTF-8', 'en de zh', 'de'],
  ['de-AT', 'de-CH de-DE', 'de-DE'],
  ['de-AT', 'de-DE de', 'de'],
  ['de-DE', 'de de-DE', 'de-DE'],
  ['de', 'de-DE de', 'de'],
  ['EN_us', 'en-GB en_US', 'en_US'],
  ['en-AU', 'en en-GB', 'en-GB'],
  ['en-CA', 'en-GB en-US', 'en-US'],
  ['en-PH', 'en-GB en', 'en'],
  ['en', 'en-GB en-US', 'en-US'],
  ['es-MX', 'es es-419', 'es-419'],
  ['pt-AO', 'pt-BR pt-PT', 'pt-PT'],
  ['pt', 'pt-PT pt-BR', 'pt-BR'],
  ['qaa', 'en qaa', 'qaa'],
  ['ja-JP', 'zh en', undefined],
  ['es', 'ca en', undefined],
  ['uk', 'ru en', undefined],
  ['xx', 'en', undefined],
  ['und', 'en', undefined],
  ['English', 'en', undefined],
  ['', 'en', undefined],
])('a reader of %j, among %s, gets %s', (wanted, available, chosen) => {
  expect(matchLanguage(wanted, available.split(' '))).toBe(chosen);
});

test.each([
  [' de_de ', 'de-DE'],
  ['de_DE@euro', 'de-DE'],
  ['zh_TW_#Hant', 'zh-Hant-TW'],
  ['ar-EG-u-nu-latn', 'ar-EG-u-nu-latn'],
  ['English', undefined],
  ['POSIX', undefined],
  ['C.UTF-8', undefined],
  ['not a tag', undefined],
])('%j is the tag %s', (text, tag) => {
  expect(toLanguageTag(text)).toBe(tag);
});
