import { describe, expect, it } from 'vitest';
import { builtIn, entry, field, preview, z } from './index.js';
import { readWithdrawals } from './selector.js';

const base = {
  category: 'system',
  severity: 'info',
  label: { en: 'Ticket' },
  data: { org_id: field.id().optional(), note: field.text().optional(), any: z.any() },
  recipients: () => ({ accounts: [1] }),
  target: () => ({ type: 'ticket', id: 55 }),
  text: { en: () => ({ title: 'Ticket', body: null }) },
};
const catalogWith = (keys) => ({ targetTypes: ['ticket'], entries: { ticket: entry({ ...base, ...keys }) } });
const previewTicket = (keys, data = {}) =>
  preview({ event_id: 'e', type: 'ticket', data }, { catalog: catalogWith(keys) });

describe("an entry's tenant", () => {
  const tenant = (data) => data.any;

  it('is an id, or null for none', () => {
    expect(previewTicket({ tenant }, { any: 7 }).notification.tenant).toBe('7');
    expect(previewTicket({ tenant: () => null }).notification).not.toHaveProperty('tenant');
  });

  it.each([undefined, '', 0, '0', false, 1.5, ['a'], 'a\nb'])('fails the event if it is %j', (any) => {
    expect(previewTicket({ tenant }, { any }).reason).toContain('gave a tenant that is neither an id nor null');
  });

  it('is not lost to a misspelt field', () => {
    const { reason } = previewTicket({ tenant: (data) => data.org_id ?? null }, { orgId: 7 });
    expect(reason).toContain('spell it org_id');
  });

  it('holds the entry to the target types that it lists', () => {
    expect(previewTicket({ tenant: () => 7, targetTypes: ['card_detail'] }).reason).toContain('target.type');
    expect(() => previewTicket({ targetTypes: ['tikcet'] })).toThrow('has tikcet');
  });
});

describe("an entry's details", () => {
  const detailsOf = (details, data?) => previewTicket({ details }, data);
  const values = (length) => Object.fromEntries(Array.from({ length }, (_, n) => [`k${n}`, n]));

  it('are masked like a template, and lose what is absent', () => {
    const write = (data) => ({ note: data.note, org: data.org_id, gone: data.any, zero: 0, no: false, nul: 'a\0' });
    expect(detailsOf(write, { note: 'see https://example.com/a', org_id: 7 }).notification.details).toEqual({
      note: 'see ***',
      org: '7',
      zero: 0,
      no: false,
      nul: 'a',
    });
    expect(detailsOf(() => ({ gone: null })).notification).not.toHaveProperty('details');
  });

  it('lose a URL that the entry builds, and keep one that is verbatim or taken apart', () => {
    const details = (data) => ({
      avatar: `https://cdn.example.com/${data.id}.png`,
      link: data.link,
      host: new URL(data.url).host,
    });
    const data = { id: field.id(), link: field.verbatim(), url: field.text() };
    const sent = { id: 7, link: 'https://example.com/a', url: 'https://shop/b?token=Kp4vXw82q' };
    expect(previewTicket({ data, details }, sent).notification.details).toEqual({
      avatar: '***',
      link: sent.link,
      host: 'shop',
    });
  });

  it('may have 16 values and 1,024 bytes', () => {
    expect(detailsOf(() => values(16)).notification.details).toEqual(values(16));
    expect(detailsOf(() => ({ a: '名 '.repeat(254) })).notification.details.a).toHaveLength(508);
  });

  it.each([
    [values(17), 'more than 16 values'],
    [{ a: `${'名 '.repeat(254)}a` }, 'more than 1024 bytes'],
    [{ a: {} }, 'not a string, a number or a boolean'],
    [{ a: new Date(0) }, 'not a string, a number or a boolean'],
    [{ a: Number.NaN }, 'not a string, a number or a boolean'],
    [['a'], 'not a plain object'],
    ['a', 'not a plain object'],
  ])('fail the event if they are too large or not flat: %#', (details, reason) => {
    expect(detailsOf(() => details).reason).toContain(reason);
  });
});

describe.each([
  ['notification.withdrawn', 'withdrawal'],
  ['notification.resolved', 'resolution'],
])('%s', (type, action) => {
  const read = (data, keys = { targetTypes: ['ticket'] }) =>
    preview({ event_id: 'w', type, data }, { catalog: catalogWith({ tenant: () => 7, ...keys }) });
  const ticket = { target_type: 'ticket', target_id: '55' };
  const account = { recipient_kind: 'account', recipient_id: '1' };

  it.each([
    [{ event_id: 'e', type: '', target_id: 0 }, { event_id: 'e' }],
    [
      { event_id: 'e', account_id: 1, customer_id: 0 },
      { event_id: 'e', ...account },
    ],
    [
      { event_id: '', type: 'wallet.low_balance', target_id: 7 },
      { type: 'wallet.low_balance', target_id: '7' },
    ],
    [
      { target_type: 'card_detail', target_id: 5 },
      { target_type: 'card_detail', target_id: '5' },
    ],
    [
      { ...ticket, tenant: 7, all_tenants: false },
      { ...ticket, tenant: '7' },
    ],
    [{ ...ticket, tenant: null, all_tenants: true }, ticket],
    [
      { tenant: 7, customer_id: 1 },
      { tenant: '7', ...account, recipient_kind: 'personal_customer' },
    ],
  ])('reads %j', (data, selector) => {
    expect(read(data)[action]).toStrictEqual(selector);
  });

  it.each([
    [{}, 'data must have event_id; or'],
    [{ tenant: 7 }, 'data must have event_id; or'],
    [{ account_id: 1, all_tenants: true }, 'data must have event_id; or'],
    [{ target_id: 7 }, 'data must have event_id; or'],
    [{ event_id: 'e', target_id: 7 }, 'but not both'],
    [{ event_id: 'e', account_id: 1, customer_id: 1 }, 'but not both'],
    [{ ...ticket, tenant: 7, all_tenants: true }, 'but not both'],
    [{ type: 'wallet.low_balance' }, 'data.target_id is missing.'],
    [{ target_id: 0, tenant: 7, account_id: 1 }, 'data.target_id is missing.'],
    [{ type: 'card_detail', target_id: 7 }, 'data.type is unknown'],
    [{ target_type: 'card', target_id: 7 }, 'data.target_type is unknown'],
    [{ type: 'package.expiring', target_id: 5 }, 'data.target_type is missing'],
    [{ type: 'ticket', target_id: 55 }, 'needs tenant'],
    [{ ...ticket, account_id: 1, all_tenants: false }, 'needs tenant'],
    [{ event_id: 'e', account_id: 0 }, 'data.account_id is unset'],
    [{ event_id: 'e', customer_id: null }, 'data.customer_id is unset'],
    [{ event_id: 'e', tenant: '' }, 'data.tenant is unset'],
    [{ ...ticket, tenant: 7, type: '' }, 'data.type is unset'],
    [{ event_id: '', tenant: 7, account_id: 1 }, 'data.event_id is unset'],
    [{ event_id: 'e', recipient_id: 1 }, 'data.recipient_id is not a field'],
    [{ event_id: 'e', 'pwd=secret': null }, 'A key of data is not a field'],
  ])('refuses %j', (data, reason) => {
    expect(read(data).reason).toContain(reason);
  });

  it('needs a tenant for every kind of target, if an entry with tenants does not list its own', () => {
    expect(read({ target_type: 'card_detail', target_id: 5 }, {}).reason).toContain('needs tenant');
  });
});

it('an entry that is derived from a built-in one keeps its several kinds of target', () => {
  const catalog = { entries: { mine: entry({ ...builtIn['customer.asset.expiring'], canMute: false }) } };
  const event = { event_id: 'w', type: 'notification.withdrawn', data: { type: 'mine', target_id: 5 } };
  expect(preview(event, { catalog }).reason).toContain('data.target_type is missing');
});

it('an erasure takes no key that may have been meant to narrow it', () => {
  const erase = (data) => preview({ event_id: 'e', type: 'directory.tenant.erased', data });
  expect(erase({ tenant: 7 }).erasure).toEqual({ tenant: '7' });
  expect(erase({ tenant: 7, account_id: null }).reason).toContain('data.account_id is not a field');
});

it("the operator's event for many withdrawals takes a type and a list of event ids, and nothing else", () => {
  const selector = { type: 'a.b', event_ids: ['a', 'b'] };
  expect(readWithdrawals(selector).selector).toEqual(selector);
  // An empty list would leave a selector that nothing narrows.
  for (const data of [
    {},
    { event_ids: [] },
    { event_ids: 'a' },
    { event_ids: [null] },
    { event_ids: ['a'], tenant: 7 },
    { event_ids: ['a'], type: null },
  ]) {
    expect(() => readWithdrawals({ type: 'a.b', ...data })).toThrow('data must have event_ids');
  }
});
