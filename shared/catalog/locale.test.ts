import { describe, expect, it } from 'vitest';
import { Settings } from '../runtime/settings.js';
import { buildCatalog, defaultsOf } from './catalog.js';
import { defineCatalog, entry, field, preview } from './index.js';
import { createInterpreter } from './interpret.js';

/** A catalog whose one entry has these languages. Its title is the language's tag. */
function catalogOf(tags, body, defaults = {}) {
  const text = Object.fromEntries(
    tags.split(' ').map((tag) => [tag, (...given) => ({ title: tag, body: body(...given) })]),
  );
  const data = { at: field.time(), day: field.day() };
  const note = entry({
    category: 'system',
    severity: 'info',
    label: { en: 'Note' },
    data,
    recipients: () => ({}),
    text,
  });
  return defineCatalog({ ...defaults, entries: { note } });
}

const data = { at: '2031-05-20T00:00:00Z', day: '2031-05-20' };
const event = { event_id: 'e', type: 'note', data };
const textOf = (catalog, locale, timeZone) =>
  createInterpreter(buildCatalog(catalog))('note', data).text(locale, timeZone);
const amount = (_, { number }) => number(1234.5);
const clock = ({ at }, { time }) => time(at);

// The expected languages and zones are model-labelled.
it.each([
  ['zh-CN zh-TW', 'zh-HK', 'zh-TW'],
  ['zh-CN zh-TW', 'zh-Hant', 'zh-TW'],
  ['zh-Hant zh-Hans', 'zh-CN', 'zh-Hans'],
  ['en nb zh', 'no', 'nb'],
  ['en tl zh', 'tl', 'tl'],
  ['en de zh', 'de_DE.UTF-8', 'de'],
  ['zh en', 'ja-JP', 'en'],
  ['de fr', 'ja-JP', 'de'],
  ['en zh', null, 'zh'],
  ['de en', null, 'de'],
  // 0.2.0 stored these as languages.
  ['en zh', 'english', 'zh'],
  ['en zh', 'cn', 'zh'],
])('with the texts %s and no default, a reader of %s gets %s', (tags, locale, chosen) => {
  expect(textOf(catalogOf(tags, amount), locale).title).toBe(chosen);
});

it.each([
  ['en', 'ar-EG', '1,234.5'],
  ['en', 'de', '1,234.5'],
  ['de', 'ja', '1.234,5'],
  ['en ar', 'ar-EG', '١٬٢٣٤٫٥'],
  ['en de', 'de-CH', new Intl.NumberFormat('de-CH').format(1234.5)],
])('with the texts %s, a reader of %s gets the number %s', (tags, locale, shown) => {
  expect(textOf(catalogOf(tags, amount), locale).body).toBe(shown);
});

it.each([
  ['+05:30', '05:30'],
  ['+0530', '05:30'],
  ['UTC+9', '09:00'],
  ['gmt-03:30', '20:30'],
  ['-3', '21:00'],
  ['Etc/GMT+3', '21:00'],
  ['CET', '02:00'],
  ['Japan', '09:00'],
  ...['CST', 'bst', 'IST', 'EST', '+15:00', '+05:60', 'Berlin', 'Tokyo Standard Time'].map((zone) => [zone, '08:00']),
])('in the zone %s, with Shanghai as the default, midnight in UTC is %s', (timeZone, shown) => {
  expect(textOf(catalogOf('en', clock), 'en', timeZone).body.slice(-5)).toBe(shown);
});

describe("a catalog's own defaults", () => {
  const catalog = catalogOf('zh en de', clock, { locale: 'de', timeZone: 'Europe/Berlin' });

  it('serve people who have no language and zone, or a language that it lacks', () => {
    expect(preview(event, { catalog }).notification).toMatchObject({ title: 'de', body: '2031-05-20 02:00' });
    expect(textOf(catalog, 'ja').title).toBe('de');
  });

  it('give way to the settings, even to ones that repeat the built-in defaults', () => {
    const settings = new Settings({ LOCALE: 'zh-CN', TIME_ZONE: 'Asia/Shanghai' });
    const options = defaultsOf(buildCatalog(catalog), settings);
    expect(preview(event, { catalog, ...options }).notification).toMatchObject({
      title: 'zh',
      body: '2031-05-20 08:00',
    });
    expect(defaultsOf(buildCatalog(catalog), new Settings({ LOCALE: '' }))).toEqual({
      locale: 'de',
      timeZone: 'Europe/Berlin',
    });
  });

  it('must be usable', () => {
    expect(() => defineCatalog({ locale: 'English' })).toThrow('locale: must be a language tag');
    expect(() => defineCatalog({ timeZone: 'CST' })).toThrow('timeZone: must be an IANA time zone');
  });
});

it('stores the body null as empty, and still refuses one that is empty or absent by mistake', () => {
  const previewOf = (body) => preview(event, { catalog: catalogOf('en', () => body) });
  expect(previewOf(null).notification).toMatchObject({ title: 'en', body: '' });
  expect(previewOf('').reason).toContain('gave an empty body');
  expect(previewOf(undefined).reason).toContain('gave no body');
});

describe('beside a secret that is masked', () => {
  const data = {
    note: field.text(),
    typed: field.verbatim(),
    day: field.day(),
    at: field.time(),
    count: field.count(),
  };
  const sent = {
    note: 'pwd=Kp4vXw82q',
    typed: 'https://example.com/a',
    day: '2031-05-20',
    at: '2031-05-20T10:00Z',
    count: 1,
  };
  const render = (en) => {
    const note = entry({
      category: 'system',
      severity: 'info',
      label: { en: 'N' },
      data,
      recipients: () => ({}),
      text: { en },
    });
    const catalog = defineCatalog({ timeZone: 'UTC', entries: { note } });
    return preview({ ...event, data: sent }, { catalog }).notification;
  };

  it('days, times and plurals stay as they are', () => {
    const { body } = render(({ note, typed, day, at, count }, { longDate, longTime, plural }) => ({
      title: 'T',
      body: `${note} ${typed} Your ${plural(count, { one: 'password', other: 'passwords' })} expires ${day}, ${longDate(day)}, ${longTime(at)}`,
    }));
    expect(body.replace(/\s/g, ' ')).toBe(
      'pwd=*** https://example.com/a Your password expires 2031-05-20, May 20, 2031, May 20, 2031 at 10:00 AM UTC',
    );
  });

  it('a plural form and a title without a body are masked too', () => {
    const written = render(({ note, typed, count }, { plural }) => ({
      title: plural(count, { one: `${typed} ${note}`, other: 'Many' }),
      body: null,
    }));
    expect(written).toMatchObject({ title: 'https://example.com/a pwd=***', body: '' });
  });
});
