import { describe, expect, it } from 'vitest';
import { buildCatalog } from './catalog.js';
import { builtIn, defineCatalog, entry, field, preview } from './index.js';
import { inLocale } from './locale.js';

const category = { label: { en: 'Notes' }, keptDays: 10 };
const note = entry({
  category: 'note',
  severity: 'info',
  label: { en: 'Note' },
  data: { due: field.time().optional(), expires_at: field.time().optional() },
  recipients: () => ({ groups: ['team'], except: { accounts: [1] } }),
  text: { en: () => ({ title: 'T', body: 'B' }) },
});
const catalogOf = (change) =>
  defineCatalog({ builtIn: false, categories: { note: category }, entries: { note: { ...note, ...change } } });
const previewNote = (change, data = {}, options = {}) =>
  preview({ event_id: 'e', type: 'note', data }, { catalog: catalogOf(change), ...options });

describe("a team's catalog", () => {
  it('can leave out everything built in', () => {
    const { categories, entries, targetTypes } = buildCatalog(catalogOf());
    expect([[...categories.keys()], [...entries.keys()], [...targetTypes]]).toEqual([['note'], ['note'], []]);
  });

  it('replaces a category in its place, and a type without ending its auditing', () => {
    const { audited: _, ...alert } = builtIn['system.alert'];
    const catalog = buildCatalog({
      categories: { note: category, sync: category },
      entries: { 'system.alert': alert },
    });
    expect([...catalog.categories.keys()]).toEqual(['approval', 'expiry', 'sync', 'system', 'note']);
    expect(catalog.categories.get('sync').keptDays).toBe(10);
    expect(catalog.entries.get('system.alert').audited).toBe(true);
  });

  const many = Object.fromEntries(Array.from({ length: 17 }, (_, index) => [`c${index}`, category]));
  it.each([
    [{ builtIn: false, categories: many }, 'categories: must be at most 16'],
    [{ builtIn: false }, 'categories: must have at least one'],
    [{ categories: { total: category } }, 'not "total"'],
    [{ categories: { Note: category } }, 'categories.Note: a category must be named'],
    [{ categories: { note: { label: category.label } } }, 'categories.note.keptDays'],
    [{ categories: { note: { ...category, label: { 'no tag': 'x' } } } }, 'must be a language tag'],
    [{ entries: { note } }, 'entries.note.category: must be one of approval, expiry, sync, system'],
    [{ entries: { 'notification.withdrawn': builtIn['system.alert'] } }, 'or be "notification.withdrawn"'],
  ])('is refused with the place of its mistake (%#)', (team, message) => {
    expect(() => defineCatalog(team)).toThrow(message);
  });
});

it.each([
  ['de-CH', 'en', 'de-CH'],
  ['DE-at', 'en', 'de'],
  ['zh', 'en', 'zh-CN'],
  ['fr', 'en-GB', 'en'],
  ['fr', 'ja', 'en'],
  ['valueOf', 'en', 'en'],
  [undefined, 'de', 'de'],
])('chooses for %s, with LOCALE %s, the value of %s', (locale, fallback, chosen) => {
  const values = { fr: undefined, 'zh-CN': 'zh-CN', 'de-CH': 'de-CH', de: 'de', en: 'en' };
  expect(inLocale(values, locale, fallback)).toBe(chosen);
});

describe('preview', () => {
  it('writes in the locale and zone that it is given', () => {
    const text = { ...note.text, de: ({ due }, { time, money }) => ({ title: time(due), body: money(1250, 'EUR') }) };
    const options = { locale: 'de-DE', timeZone: 'Europe/Berlin' };
    expect(previewNote({ text }, { due: '2027-01-02T08:00Z' }, options).notification).toMatchObject({
      title: '2027-01-02 09:00',
      body: '12,50\u00a0€',
      expires_at: null,
      groups: ['team'],
      except: { accounts: ['1'], customers: [] },
    });
  });

  it('never lets a critical notification be muted', () => {
    expect(previewNote({ canMute: true }).notification.can_mute).toBe(true);
    expect(previewNote({ canMute: true, severityOf: () => 'critical' }).notification.can_mute).toBe(false);
  });

  it("shows an entry's own message beside the reason", () => {
    const { reason, error } = previewNote({ recipients: (data) => data.missing.id });
    expect(reason).toBe('The catalog entry threw a TypeError in recipients().');
    expect(error.message).toContain("reading 'id'");
  });

  it('ends an entry that loops', () => {
    const loop = () => {
      for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    };
    expect(previewNote({ text: { en: loop } }).reason).toBe('The catalog entry did not end within 3 seconds.');
  });

  it('says that data was encoded twice', () => {
    expect(previewNote({}, '{"a":1}').reason).toContain('encoded twice');
    expect(previewNote({}, 'plain').reason).toBe('data must be a JSON object.');
  });
});
