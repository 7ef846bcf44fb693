import { expect, it } from 'vitest';
import { buildCatalog } from './catalog.js';
import { createInterpreter, isSystemType } from './interpret.js';

const interpret = createInterpreter(buildCatalog(), { locale: 'en', timeZone: 'UTC' });
const account = (change) =>
  interpret('directory.account.changed', { account_id: 7, version: 1, enabled: true, ...change });
const shop = (change) => interpret('directory.shop.changed', { shop_id: 's', version: 0, ...change });
const member = (change) => interpret('directory.member.changed', { group: 'g ', version: 1, member: 1, ...change });

it('reads snapshots as Go sends them', () => {
  expect(account({ version: 1798858000000, enabled: 1, deleted: null, roles: ['ops', 'ops', ''], locale: '' })).toEqual(
    {
      kind: 'recipient',
      recipient_kind: 'account',
      id: '7',
      version: 1798858000000,
      enabled: true,
      deleted: false,
      roles: ['ops'],
      locale: null,
      time_zone: null,
    },
  );
  expect(shop({ primary_account_id: 7, salesperson_id: 0 })).toEqual({
    kind: 'shop',
    id: 's',
    version: 0,
    primary_account_id: '7',
    salesperson_id: null,
    deleted: false,
  });
  expect(interpret('directory.customer.changed', { customer_id: 7, version: 2, enabled: 0, deleted: 1 })).toMatchObject(
    {
      recipient_kind: 'personal_customer',
      enabled: false,
      deleted: true,
      roles: [],
    },
  );
});

it('leaves a shop without an owner, or deleted, with no accounts', () => {
  const nobody = { primary_account_id: null, salesperson_id: null };
  expect(shop({ primary_account_id: null })).toMatchObject(nobody);
  expect(shop({ primary_account_id: 7, salesperson_id: 8, deleted: true })).toMatchObject({ ...nobody, deleted: true });
  expect(() => shop({ primaryAccountId: 7 })).toThrow('spell it primary_account_id');
});

it.each([
  [{ locale: 'de_de', time_zone: 'europe/berlin' }, 'de-DE', 'Europe/Berlin'],
  [{ locale: 'not a tag', time_zone: 'Asia/Kolkata' }, null, 'Asia/Kolkata'],
  [{ locale: { a: 1 }, time_zone: 'Mars/Olympus' }, null, null],
])('reads the locale and zone of %j, and the rest in any case', (change, locale, time_zone) => {
  expect(account({ ...change, enabled: false })).toMatchObject({ locale, time_zone, enabled: false });
});

it.each([
  [{ time_zone: '+05:30' }, { time_zone: '+05:30' }],
  [{ time_zone: 'UTC+9' }, { time_zone: '+09:00' }],
  [{ locale: 'de_DE.UTF-8' }, { locale: 'de-DE' }],
  [{ timezone: 'Asia/Tokyo' }, { time_zone: 'Asia/Tokyo' }],
  [{ timeZone: 'Asia/Tokyo', time_zone: null }, { time_zone: 'Asia/Tokyo' }],
  [
    { tz: 'Asia/Tokyo', time_zone: 'UTC', language: 'ja' },
    { time_zone: 'UTC', locale: 'ja' },
  ],
  [
    { enabled: '1', deleted: 'f' },
    { enabled: true, deleted: false },
  ],
  [
    { enabled: 't', deleted: 'TRUE ' },
    { enabled: true, deleted: true },
  ],
  [
    { enabled: 'false', deleted: '0' },
    { enabled: false, deleted: false },
  ],
  [
    { enabled: undefined, deleted: true },
    { enabled: false, deleted: true },
  ],
  [{ deleted_at: null, is_deleted: 'f', locale: ' ' }, { deleted: false }],
  [{ deleted_at: '0001-01-01T00:00:00Z' }, { deleted: false }],
  [{ role: 'member', roles: null }, { roles: [] }],
  [{ DeletedAt: { Time: '0001-01-01T00:00:00Z', Valid: false } }, { deleted: false }],
])('reads %j, with nothing unusable', (change, read) => {
  expect(account(change)).toMatchObject(read);
  expect(account(change).unusable).toBeUndefined();
});

it.each([
  [{ time_zone: 'CST' }, 'time_zone', { time_zone: null, enabled: true }],
  [{ time_zone: 'BST' }, 'time_zone', { time_zone: null }],
  [{ time_zone: 'Berlin' }, 'time_zone', { time_zone: null }],
  [{ timezone: 'Tokyo Standard Time' }, 'time_zone', { time_zone: null }],
  [{ locale: 'English' }, 'locale', { locale: null }],
  [{ locale: 'jp' }, 'locale', { locale: null }],
  [{ enabled: false, role: 'admin' }, 'roles', { enabled: false, roles: [] }],
  [{ enabled: 'f', roles: 'admin' }, 'roles', { enabled: false, roles: [] }],
  [{ enabled: false, deleted_at: '2027-01-02' }, 'deleted', { enabled: false }],
  [{ enabled: 'maybe', deleted: true }, 'enabled', { enabled: false, deleted: true }],
])('applies %j, and says that its %s is unusable', (change, field, read) => {
  expect(account(change)).toMatchObject({ ...read, unusable: [{ field, reason: expect.stringContaining(field) }] });
});

it('deletes a shop and ends a membership whatever else is wrong', () => {
  expect(shop({ deleted: true, primary_account_id: {}, salespersonId: 8 })).toMatchObject({ deleted: true });
  expect(member({ account_id: 1, member: false, taken_at: 'now' })).toMatchObject({ member: false });
  expect(() => shop({ enabled: false, primary_account_id: {} })).toThrow('data.primary_account_id must be');
});

it('reads the membership of exactly one person', () => {
  expect(member({ customer_id: 3, account_id: 0 })).toEqual({
    kind: 'member',
    group: 'g',
    recipient_kind: 'personal_customer',
    id: '3',
    version: 1,
    member: true,
  });
  expect(() => member({})).toThrow('either account_id or customer_id');
  expect(() => member({ account_id: 1, customer_id: 1 })).toThrow('but not both');
});

it.each([
  [{ enabled: undefined }, 'data.enabled is missing.'],
  [{ enabled: 'maybe' }, 'data.enabled must be true, false, 1 or 0.'],
  [{ deleted_at: '2027-01-02T00:00:00Z' }, 'data.deleted_at is not a field; spell it deleted'],
  [{ deletedAt: 1798858000 }, 'spell it deleted'],
  [{ deleted_at: '2027-01-02T00:00:00Z', deleted: null }, 'spell it deleted'],
  [{ is_deleted: true, deleted: '' }, 'spell it deleted'],
  [{ role: 'admin' }, 'spell it roles'],
  [{ enabled: false, version: null }, 'data.version is missing.'],
  [{ enabled: false, account_id: 0 }, 'data.account_id is missing.'],
  [{ version: 1798858000000e6 }, 'data.version is too large to be exact in JSON.'],
  [{ roles: 'ops' }, 'data.roles must be an array.'],
  [{ is_deleted: true }, 'data.is_deleted is not a field; spell it deleted'],
])('refuses %j', (change, reason) => {
  expect(() => account(change)).toThrow(reason);
});

it('knows only its own types', () => {
  const types = ['directory.shop.changed', 'notification.withdrawn', 'directory.x', 'constructor'];
  expect(types.map(isSystemType)).toEqual([true, true, false, false]);
});
