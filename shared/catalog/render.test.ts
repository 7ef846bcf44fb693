import { describe, expect, it } from 'vitest';
import { InvalidEventError } from '../contract/errors.js';
import { buildCatalog } from './catalog.js';
import { field, z } from './index.js';
import { createRenderer } from './render.js';

const options = { locale: 'en', timeZone: 'UTC' };
const render = createRenderer(buildCatalog(), options);
const approved = (subject) => render('wecom.approval.approved', { approval_id: 1, applicant_id: 1, subject }).body;
const alert = (data) => render('system.alert', { title: 'T', message: 'M', ...data });

function renderTeam(change, data = {}) {
  const base = {
    category: 'system',
    severity: 'info',
    label: { en: 'Test' },
    data: { note: z.string().optional(), other: z.any().optional() },
    recipients: () => ({ accounts: ['1'] }),
    text: { en: () => ({ title: 'T', body: 'B' }) },
  };
  const catalog = buildCatalog({ entries: { team: { ...base, ...change } }, targetTypes: ['invoice'] });
  return createRenderer(catalog, options)('team', data);
}
const body = (write) => ({ text: { en: (data, format) => ({ title: 'T', body: write(data, format) }) } });

describe("users' text", () => {
  it.each(["O'Brien & <b>Co</b> {{x}} $& ?", 'undefined', 'NaN [object Object] null', 'token expired', 'password:'])(
    'stays as typed: %s',
    (subject) => expect(approved(subject)).toBe(`Your request “${subject}” was approved.`),
  );

  it.each([
    ['token="never closed', 'token="***'],
    ['<Token><![CDATA[abc', '<Token><![CDATA[***'],
    ['https://example.com/a', '***'],
    ['pass\0word=abc', 'password=***'],
    ['half \ud83d', 'half \ufffd'],
  ])("is masked and cleaned without touching the template's words: %j", (subject, stored) => {
    expect(approved(subject)).toBe(`Your request “${stored}” was approved.`);
  });

  it('is masked before it is cut', () => {
    const { title, body } = alert({ title: `${'长'.repeat(190)}11010519491231002X`, message: '😀'.repeat(2001) });
    expect(title).toBe(`${'长'.repeat(190)}***`);
    expect(body).toBe(`${'😀'.repeat(1999)}…`);
  });
});

it('writes only times that PostgreSQL reads', () => {
  expect(alert({ expires_at: '9999-12-31T23:59:59-08:00' }).expires_at).toBe('9999-12-31T23:59:59.999Z');
  expect(alert({ expires_at: '0000-01-01T00:00:00Z' }).expires_at).toBe('0001-01-01T00:00:00.000Z');
});

it('refuses an unknown type', () => {
  expect(() => render('constructor', {})).toThrow(/not in the catalog/);
});

describe("a team's entry", () => {
  it('may skip a language, lead to its own target type and list absent ids', () => {
    const draft = renderTeam({
      text: { 'zh-CN': () => ({ title: '标题', body: '正文' }) },
      recipients: () => ({ accounts: [7, '7', undefined], shops: ['s'] }),
      target: () => ({ type: 'invoice', id: 12 }),
    });
    expect(draft).toMatchObject({ title: '标题', accounts: ['7'], shops: ['s'], ref_type: 'invoice', ref_id: '12' });
  });

  it.each([
    [({ note }) => `Your password: ${note} (change it)`, 'abc', 'Your password: *** (change it)'],
    [({ note }) => `${note}-and-more`, 'token=abc', 'token=***-and-more'],
    [({ note }) => `${note} remains`, 'password:', 'password: remains'],
    [({ note }) => `${note.trim()}!`, ' a\0b ', 'ab!'],
    [({ note }) => `${note.length}: ${note}`, 'pwd=abc', '7: pwd=***'],
    [({ note }) => (note === 'password' ? 'See https://example.com' : 'other'), 'password', 'See ***'],
    [({ note }) => note.toLowerCase(), 'UNDEFINED behaviour', 'undefined behaviour'],
  ])('is masked and cleaned too (%#)', (write, note, stored) => {
    expect(renderTeam(body(write), { note }).body).toBe(stored);
  });

  const failing = () => {
    throw new TypeError('private');
  };
  it.each([
    [body((data) => `${data.note} ${data.misspelt}`), 'left a hole in the body'],
    [body((data) => `${data.note * 2} days`), 'left a hole'],
    [body((data) => `for ${data.other}`), 'left a hole'],
    [body((data, { yuan }) => yuan(data.misspelt)), 'threw a RangeError in text()'],
    [body(() => undefined), 'gave no body'],
    [{ text: { en: () => ({ title: ' ', body: 'B' }) } }, 'gave an empty title'],
    [{ text: { en: async () => failing() } }, 'must not be async'],
    [{ recipients: failing }, 'threw a TypeError in recipients()'],
    [{ recipients: () => ({ accounts: [undefined, 0] }) }, 'named no recipient'],
    [{ recipients: () => ({ accounts: [1, {}] }) }, 'recipients.accounts with an invalid id'],
    [{ recipients: () => ({ accounts: 'private' }) }, 'not an array'],
    [{ recipients: () => ({ accounts: [1], role: ['ops'] }) }, 'other than accounts'],
    [{ recipients: () => ({ accounts: Array.from({ length: 1000 }, (_, i) => i + 1), shops: [1] }) }, 'more than 1000'],
    [{ recipients: () => ({ customers: [1] }) }, 'never see the system category'],
    [{ target: () => ({ type: 'private', id: 1 }) }, 'does not declare'],
    [{ target: () => ({ type: 'invoice', id: '../private' }) }, 'target.id'],
    [{ target: (data) => ({ type: 'invoice', id: data.misspelt }) }, 'neither an id nor a key'],
    [{ severityOf: () => 'private' }, 'severity other than'],
    [{ category: 'expiry', data: { expires_at: field.time().optional() } }, 'data.expires_at is missing.'],
  ])('fails clearly, quoting nothing (%#)', (change, reason) => {
    const run = () => renderTeam(change, { note: 'private undefined', other: { a: 1 } });
    expect(run).toThrow(InvalidEventError);
    expect(run).toThrow(reason);
    expect(run).toThrow(/^(?!.*private)/);
  });
});
