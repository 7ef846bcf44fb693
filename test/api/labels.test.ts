import { expect, test } from 'vitest';
import { useApi } from './inbox.js';

const names = (items, key) => items.map((item) => item[key]);

const api = useApi({ env: { CATALOG: 'test/api/team-catalog.mjs', LOCALE: 'en' } });

test('each family is offered only the categories and types that it can receive', async () => {
  const [account, customer] = await Promise.all([api.signIn(), api.signIn('customer')]);
  const categories = ['approval', 'expiry', 'sync', 'system', 'invoice'];
  expect(names((await account.get('/categories')).data, 'category')).toEqual(categories);
  expect(names((await customer.get('/categories')).data, 'category')).toEqual([
    'approval',
    'expiry',
    'invoice',
    'offer',
  ]);
  expect(new Set(names((await account.get('/types')).data, 'category'))).toEqual(new Set(categories));
  expect(names((await account.get('/types')).data, 'type')).not.toContain('customer.package.expiring');
  const { data } = await customer.get('/types');
  expect(new Set(names(data, 'category'))).toEqual(new Set(['approval', 'expiry', 'invoice', 'offer']));
  expect(data).toContainEqual({
    type: 'invoice.refunded',
    category: 'invoice',
    label: 'Invoice refunded',
    can_mute: true,
  });
  expect(names(data, 'type')).not.toContain('package.expiring');
  expect(data).toContainEqual(expect.objectContaining({ type: 'customer.refund.approved', can_mute: false }));
});

test.each([
  ['', 'Invoices', 'Invoice refunded'],
  ['de', 'Rechnungen', 'Invoice refunded'],
  ['de-AT', 'Rechnungen', 'Invoice refunded'],
  ['fr', 'Invoices', 'Invoice refunded'],
  ['constructor', 'Invoices', 'Invoice refunded'],
  ['zh-CN', 'Invoices', '发票已退款'],
])('locale=%s gives the labels %s and %s', async (locale, category, type) => {
  const user = await api.signIn();
  expect(names((await user.get(`/categories?locale=${locale}`)).data, 'label')).toContain(category);
  expect(names((await user.get(`/types?locale=${locale}`)).data, 'label')).toContain(type);
});

test('sync and system share a tab, and a category without an icon or a tab has null', async () => {
  const { data } = await (await api.signIn()).get('/categories');
  const [, , sync, system, invoice] = data;
  expect(sync).toMatchObject({ icon: expect.any(String), tab: expect.any(String) });
  expect(system.tab).toBe(sync.tab);
  expect(invoice).toEqual({ category: 'invoice', label: 'Invoices', icon: null, tab: null });
});

test("the catalog's categories are the filters' values and the summary's keys", async () => {
  const user = await api.signIn();
  const [id] = await user.receive({ category: 'invoice' }, {});
  expect(await user.ids('?category=invoice')).toEqual([id]);
  expect((await user.get('/unread-summary')).data).toEqual({
    total: 2,
    approval: 1,
    expiry: 0,
    sync: 0,
    system: 0,
    invoice: 1,
    offer: 0,
  });
  expect(await user.get('?category=invoices')).toMatchObject({
    code: 40001,
    msg: expect.stringContaining('system, invoice, offer.'),
  });
  expect((await user.put('/read-all?category=invoice')).data.updated_count).toBe(1);
});
