import type { Route } from 'playwright-core';
import { expect, test } from 'vitest';
import { texts, violations } from './browser.js';
import { row } from './visitor.js';
import { type User, World } from './world.js';

const world = new World();
const failure = { category: 'sync', type: 'card_sync.failed' };

async function mutedTypes({ id }: User): Promise<string[]> {
  const text = 'SELECT unnest(muted_types) AS type FROM tb_preference WHERE recipient_id = $1 ORDER BY 1';
  return (await world.stack.database.query(text, [id])).map(({ type }) => type);
}

test('only a row of a type that can be muted offers that, and other windows follow', async () => {
  const user = await world.user([{}, failure]);
  const visitor = await world.visit(user, { panel: 'belfry-center' });
  const other = await visitor.inAnotherTab();
  const mute = visitor.panel.getByRole('button', { name: 'Mute this type' });
  expect(await row(visitor.panel, 'N1').locator('[part=mute]').count()).toBe(0);
  await mute.click();
  await texts(row(visitor.panel, 'N2').locator('[part=notice]')).toEqual(['Muted: new ones will arrive as read.']);
  expect([await mutedTypes(user), await user.unread()]).toEqual([['card_sync.failed'], ['N1', 'N2']]);
  await other.panel.getByRole('button', { name: 'Mute this type', pressed: true }).waitFor();
  await mute.press('Enter');
  await expect.poll(() => mutedTypes(user)).toEqual([]);
});

test("the drawer's preferences have a switch for each such type, and keep a change from another device", async () => {
  const user = await world.user(1);
  const [visitor, device] = [await world.visit(user), await world.visit(user, { panel: 'belfry-preferences' })];
  await visitor.bell.click();
  await visitor.drawer.getByRole('button', { name: 'Preferences' }).click();
  const switches = visitor.drawer.getByRole('switch');
  await texts(switches).toEqual(expect.arrayContaining(['Package expiring', 'Card sync failed']));
  await texts(switches).not.toContain('Refund request approved');

  await device.panel.getByRole('switch', { name: 'Card sync failed' }).uncheck();
  await expect.poll(() => mutedTypes(user)).toEqual(['card_sync.failed']);
  await visitor.drawer.getByRole('switch', { name: 'Package expiring', exact: true }).uncheck();
  await expect.poll(() => mutedTypes(user)).toEqual(['card_sync.failed', 'package.expiring']);
  await texts(visitor.drawer.getByRole('switch', { checked: false })).toHaveLength(2);
  await visitor.page.clock.resume();
  expect(await violations(visitor.page)).toEqual([]);
  await visitor.drawer.getByRole('button', { name: 'Preferences' }).click();
  await visitor.drawer.getByText('N1').waitFor();
});

test('a customer has switches too, and one that was not saved goes back and says so', async () => {
  const user = await world.user(0, 'customer');
  const visitor = await world.visit(user, { panel: 'belfry-list' });
  await visitor.panel.getByRole('button', { name: 'Preferences' }).click();
  const toggle = visitor.panel.getByRole('switch', { name: 'Customer asset expiring' });
  await texts(visitor.panel.getByRole('switch')).not.toContain('Card sync failed');
  const reconnect = await visitor.cut(/preferences/);
  await toggle.click();
  await texts(visitor.panel.getByRole('alert')).toEqual(['The change could not be saved.']);
  expect(await toggle.isChecked()).toBe(true);
  await reconnect();
  await toggle.click();
  await expect.poll(() => mutedTypes(user)).toEqual(['customer.asset.expiring']);
});

test("another device's rows and switches catch up with the next poll", async () => {
  const user = await world.user([failure]);
  const visitor = await world.visit(user, { panel: 'belfry-center' });
  const mute = visitor.panel.locator('[part=mute]');
  await mute.click();
  await expect.poll(() => mutedTypes(user)).toEqual(['card_sync.failed']);
  const device = await world.visit(user, { panel: 'belfry-preferences' });
  const toggle = device.panel.getByRole('switch', { name: 'Card sync failed' });
  await toggle.check();
  await device.settled();
  await visitor.poll();
  await texts(visitor.panel.locator('[part=notice]')).toEqual([]);
  expect(await mute.getAttribute('aria-pressed')).toBe('false');

  await mute.click();
  await expect.poll(() => mutedTypes(user)).toEqual(['card_sync.failed']);
  await device.poll();
  await expect.poll(() => toggle.isChecked()).toBe(false);
});

test('a muted arrival is not announced as new', async () => {
  const user = await world.user(21);
  const visitor = await world.visit(user, { panel: 'belfry-center' });
  await visitor.goToPage(2);
  await user.receive([{ ...failure, is_read: true }]);
  await visitor.poll();
  await texts(visitor.panel.locator('[part=new]')).toEqual([]);
  await user.receive(1);
  await visitor.poll();
  await texts(visitor.panel.locator('[part=new]')).toEqual(['1 new notification']);
});

test('a mute that failed is told until the type is muted after all, and never to the next user', async () => {
  const [user, next] = [await world.user([failure]), await world.user()];
  const visitor = await world.visit(user, { panel: 'belfry-preferences' });
  const toggle = visitor.panel.getByRole('switch', { name: 'Card sync failed' });
  const alerts = () => texts(visitor.panel.getByRole('alert'));
  async function failToToggle(): Promise<void> {
    const reconnect = await visitor.cut(/preferences/);
    await toggle.press('Enter');
    await alerts().toEqual(['The change could not be saved.']);
    await reconnect();
  }
  await failToToggle();
  for (const muted of [true, false]) {
    await visitor.page.evaluate(`host.inbox.setMuted('card_sync.failed', ${muted})`);
    await visitor.settled();
    await alerts().toEqual([]);
  }
  await failToToggle();
  await visitor.page.evaluate(`host.token = '${next.token}'; host.inbox.reset()`);
  await toggle.waitFor();
  await alerts().toEqual([]);
});

test('a mute that fails after a change of tenant is told', async () => {
  const visitor = await world.visit(await world.user(), { panel: 'belfry-preferences' });
  const toggle = visitor.panel.getByRole('switch', { name: 'Card sync failed' });
  const switchAndFail = (route: Route) => visitor.page.evaluate(`host.inbox.setTenant('B')`).then(() => route.abort());
  await visitor.page.route(/preferences/, switchAndFail, { times: 1 });
  await toggle.click();
  await visitor.settled();
  await toggle.waitFor();
  expect(await visitor.panel.getByRole('alert').allInnerTexts()).toEqual(['The change could not be saved.']);
});
