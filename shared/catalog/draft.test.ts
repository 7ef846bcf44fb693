import { describe, expect, it } from 'vitest';
import { InvalidEventError } from '../contract/errors.js';
import { buildCatalog } from './catalog.js';
import { field, z } from './index.js';
import { createInterpreter } from './interpret.js';

/** An interpreter whose drafts have their audience and their default text beside their other keys. */
function createRenderer(catalog, defaults) {
  const interpret = createInterpreter(catalog, defaults);
  return (type, data) => {
    const draft = interpret(type, data);
    return { ...draft, ...draft.audience, ...draft.text() };
  };
}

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

describe('an alert that was meant for someone', () => {
  it.each([
    [{ account_ids: [0] }, 'data.account_ids names nobody'],
    [{ account_ids: [null] }, 'data.account_ids names nobody'],
    [{ roles: ['', '  '] }, 'data.roles names nobody'],
    [{ accountIds: [7] }, 'data.accountIds is not a field; spell it account_ids'],
    [{ AccountIDs: [7], roles: ['finance'] }, 'spell it account_ids'],
    [{ account_id: 7 }, 'spell it account_ids'],
    [{ accounts: [7] }, 'spell it account_ids'],
    [{ acount_ids: [7] }, 'spell it account_ids'],
    [{ role: 'finance' }, 'spell it roles'],
  ])('never goes to the operators: %j', (data, reason) => {
    expect(() => alert(data)).toThrow(reason);
  });

  it.each([
    {},
    { account_ids: [] },
    { account_ids: null },
    { accountIds: [] },
    { rules: ['a'], account: 'b', host: 1 },
  ])('is told from one that names nobody: %j', (data) => expect(alert(data).roles).toEqual(['super_admin', 'ops']));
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
    [({ note }) => `${note}: abc`, 'DB password', 'DB password: ***'],
    [({ note }) => `${note}-and-more`, 'token=abc', 'token=***-and-more'],
    [({ note }) => `${note} remains`, 'password:', 'password: remains'],
    [({ note }) => `${note.trim()}!`, ' a\0b ', 'ab!'],
    [({ note }) => `${note.length}: ${note}`, 'pwd=abc', '7: pwd=***'],
    [({ note }) => (note === 'password' ? 'See https://example.com' : 'other'), 'password', 'See ***'],
    [({ note }) => note.toLowerCase(), 'UNDEFINED behaviour', 'undefined behaviour'],
  ])('is masked and cleaned too (%#)', (write, note, stored) => {
    expect(renderTeam(body(write), { note }).body).toBe(stored);
  });

  it.each([
    [field.id(), 'token=Ab12cd'],
    [field.targetId(), 'api_key-Ab12cd'],
    [field.oneOf(['password: reset']), 'password: reset'],
    [z.literal('https://example.com/v1'), 'https://example.com/v1'],
    [field.text(), 'oauth2TokenExpired'],
    [field.text(), 'password_reset_v2 failed'],
  ])('may compare a field and look it up (%#)', (kind, sent) => {
    const write = (data) => `${data.kind === sent} ${{ [sent]: 'found' }[data.kind]}`;
    expect(renderTeam({ data: { kind }, ...body(write) }, { kind: sent }).body).toBe('true found');
  });

  it.each([
    [({ note }) => `${new URL(note).hostname}: ${note}`, 'https://example.com/a?k=1', 'example.com: ***'],
    [({ note }) => `File ${note.split('/')[3]}`, 'https://example.com/a.pdf', 'File a.pdf'],
    [({ note }) => JSON.parse(note).log, '{"pwd":1234,"log":"backup -pZz9yXw82q\u202e"}', 'backup -p***'],
  ])('may parse a field that holds a secret, and its text is still masked (%#)', (write, note, stored) => {
    expect(renderTeam(body(write), { note }).body).toBe(stored);
  });

  it('may refine a field, and have methods that use `this`', () => {
    const change = {
      data: { id: field.id().refine((id) => id !== '7') },
      thread() {
        return this.category;
      },
    };
    expect(renderTeam(change, { id: 8 }).thread).toBe('system');
    expect(() => renderTeam(change, { id: 7 })).toThrow('data.id does not fit its schema');
  });

  it('may name nobody', () => {
    expect(renderTeam({ recipients: () => ({ accounts: [undefined, 0] }) }).accounts).toEqual([]);
  });

  it.each([
    ['pwd=abc', 'pwd=***', 1],
    ['undefined pwd=abc', 'undefined pwd=***', 2],
  ])('runs its template again only to tell a word like "undefined" from a hole: %s', (note, stored, needed) => {
    let runs = 0;
    const write = ({ note }) => `${++runs}: ${note}`;
    expect(renderTeam(body(write), { note }).body).toBe(`1: ${stored}`);
    expect(runs).toBe(needed);
  });

  it("masks nested fields, and leaves ids and words beside the template's own label", () => {
    const data = { user: field.id(), kind: z.enum(['token-Ab12cd']), steps: z.array(z.object({ log: z.string() })) };
    const write = ({ user, kind, steps }) => `Password changed by ${user} (${kind.length}): ${steps[0].log}`;
    const sent = { user: 'Kp4vXw82q', kind: 'token-Ab12cd', steps: [{ log: 'backup -pZz9yXw82q' }] };
    expect(renderTeam({ data, ...body(write) }, sent).body).toBe('Password changed by Kp4vXw82q (12): backup -p***');
  });

  it.each([
    [({ typed, note }) => `${typed} / ${note}`, 'see https://example.com/a pwd=abc / pwd=***'],
    [({ typed }) => typed.slice(0, 25), 'see https://example.com/a'],
    [({ codes, note }) => `Password: ${codes[0].code} ${note}`, 'Password: Kp4vXw82q pwd=***'],
  ])('keeps verbatim text as typed (%#)', (write, stored) => {
    const codes = z.array(z.object({ code: field.verbatim() }));
    const data = { typed: field.verbatim().optional(), codes, note: field.text() };
    const sent = { typed: 'see https://example.com/a pwd=abc', codes: [{ code: 'Kp4vXw82q' }], note: 'pwd=abc' };
    expect(renderTeam({ data, ...body(write) }, sent).body).toBe(stored);
  });

  it("lets no field change the direction of the template's words", () => {
    const data = { id: field.id(), text: field.text(), typed: field.verbatim() };
    const sent = { id: 'a\u202e', text: '\u2067b\u202e', typed: '\u2067c\u2069\u202ed' };
    const change = { data, ...body(({ id, text, typed }) => `${id} ${text} ${typed} end`) };
    expect(renderTeam(change, sent).body).toBe('a b \u2067c\u2069d end');
  });

  it('is refused for an unset or misspelt field only if that changes who is reached', () => {
    const data = { cc_ids: field.ids().optional(), actor_id: field.id().optional(), parent_id: field.id().optional() };
    const recipients = ({ cc_ids, actor_id }) => ({ accounts: cc_ids, roles: ['a'], except: { accounts: [actor_id] } });
    expect(renderTeam({ data, recipients }, { cc_ids: [null], parentId: 3 }).roles).toEqual(['a']);
    expect(() => renderTeam({ data, recipients }, { actorId: 3 })).toThrow('data.actorId is not a field');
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
    [{ recipients: () => ({ everyone: true }) }, 'recipients.everyone other than'],
    [{ recipients: () => ({ everyone: 'customers' }) }, 'never see the system category'],
    [{ recipients: () => ({ roles: ['a'], except: { roles: ['b'] } }) }, 'recipients.except other than'],
    [{ recipients: () => ({ roles: ['a'], except: [1] }) }, 'an object as recipients.except'],
    [{ thread: () => 'x'.repeat(129) }, 'at most 128 characters'],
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
