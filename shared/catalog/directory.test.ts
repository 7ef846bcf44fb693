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
  [{ enabled: 'false' }, 'data.enabled must be true, false, 1 or 0.'],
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
