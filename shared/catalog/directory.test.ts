import { expect, it } from 'vitest';
import { isDirectoryType, readSnapshot } from './directory.js';

it('reads the three snapshots as Go sends them', () => {
  const account = { account_id: 7, version: 1798858000000, enabled: 1, deleted: null, roles: ['ops', 'ops', ''] };
  expect(readSnapshot('directory.account.changed', account)).toEqual({
    kind: 'account',
    id: '7',
    version: 1798858000000,
    enabled: true,
    deleted: false,
    roles: ['ops'],
  });
  expect(
    readSnapshot('directory.shop.changed', { shop_id: 's', version: 0, primary_account_id: 7, salesperson_id: 0 }),
  ).toEqual({ kind: 'shop', id: 's', version: 0, primary_account_id: '7', salesperson_id: null });
  expect(readSnapshot('directory.customer.changed', { customer_id: 7, version: 2, enabled: 0, deleted: 1 })).toEqual({
    kind: 'personal_customer',
    id: '7',
    version: 2,
    enabled: false,
    deleted: true,
    roles: [],
  });
});

it.each([
  [{ enabled: undefined }, 'data.enabled is missing.'],
  [{ enabled: 'false' }, 'data.enabled must be true, false, 1 or 0.'],
  [{ version: 1798858000000e6 }, 'data.version is too large to be exact in JSON.'],
  [{ roles: 'ops' }, 'data.roles must be an array.'],
])('refuses %j', (change, reason) => {
  const data = { account_id: 7, version: 1, enabled: true, ...change };
  expect(() => readSnapshot('directory.account.changed', data)).toThrow(reason);
});

it('knows only its own types', () => {
  expect(['directory.shop.changed', 'directory.x', 'constructor'].map(isDirectoryType)).toEqual([true, false, false]);
});
