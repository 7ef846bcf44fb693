import { expect, test } from 'vitest';
import { hasFocus, texts } from './browser.js';
import { titles, unreadRows } from './visitor.js';
import { World } from './world.js';

const world = new World();

test('shows no badge at 0, the number to 99 and then 99+, and never changes its size', async () => {
  const user = await world.user();
  const visitor = await world.visit(user);
  const box = await visitor.bell.boundingBox();
  await texts(visitor.badge).toEqual([]);
  for (const [more, badge] of [
    [1, '1'],
    [98, '99'],
    [1, '99+'],
  ] as const) {
    await user.receive(more);
    await visitor.wait(30);
    await texts(visitor.badge).toEqual([badge]);
    expect(await visitor.bell.getAttribute('aria-label')).toBe(`Notifications, ${badge} unread`);
    expect(await visitor.bell.boundingBox()).toEqual(box);
  }
});

test('asks for the count at mount and every 30 s, not while hidden or removed, and at once on return', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user);
  await texts(visitor.badge).toEqual(['1']);
  expect(visitor.requests).toEqual(['GET /unread-count']);
  expect([await visitor.wait(29.9), await visitor.wait(0.1)]).toEqual([0, 1]);
  await visitor.settled();

  await visitor.setVisibility('hidden');
  await user.receive(1);
  expect(await visitor.wait(600)).toBe(0);
  await visitor.setVisibility('visible');
  await texts(visitor.badge).toEqual(['2']);
  expect([await visitor.wait(29.9), await visitor.wait(0.1)]).toEqual([0, 1]);

  await visitor.page.evaluate(`document.querySelector('belfry-bell').remove()`);
  expect(await visitor.wait(600)).toBe(0);
});

test('keeps the last number and list through a failure, says that they are stale, and retries', async () => {
  const user = await world.user(3);
  const visitor = await world.visit(user, { panel: 'belfry-center' });
  await texts(visitor.badge).toEqual(['3']);
  const reconnect = await visitor.cut(/notifications/);
  await user.receive(1);
  await visitor.wait(30);
  await expect.poll(() => visitor.page.evaluate('Boolean(host.inbox.getState().error)')).toBe(true);
  await texts(visitor.badge).toEqual(['3']);
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2', 'N1']);
  expect(await visitor.page.getByRole('alert').count()).toBe(0);
  const stale = 'Not up to date: the last refresh failed.';
  await texts(visitor.panel.locator('[part=connection] span')).toEqual([stale]);
  expect(await visitor.bell.getAttribute('title')).toBe(stale);

  await reconnect();
  expect(await visitor.wait(5)).toBe(1);
  await texts(visitor.badge).toEqual(['4']);
  await texts(visitor.panel.locator('[part=connection]')).toEqual([]);
});

test('the drawer has the latest 10 of each tab, and a way to the centre', async () => {
  const others = ['expiry', 'sync', 'system'].map((category) => ({ category, title: category }));
  const user = await world.user(others);
  await user.receive(12);
  const visitor = await world.visit(user);
  const { drawer } = visitor;
  await visitor.bell.click();
  const latest = Array.from({ length: 10 }, (_, index) => `N${15 - index}`);
  await texts(titles(drawer)).toEqual(latest);
  await texts(drawer.getByRole('tab')).toEqual(['All', 'Approval 12', 'Expiry 1', 'Sync/System 2']);
  for (const [name, shown] of [
    ['Sync/System', ['system', 'sync']],
    ['Expiry', ['expiry']],
    ['Approval', latest],
  ] as const) {
    await drawer.getByRole('tab', { name }).click();
    await texts(titles(drawer)).toEqual(shown);
  }
  await drawer.getByRole('link', { name: 'View all notifications' }).click();
  expect(await visitor.visited()).toEqual(['/notifications']);
  expect(await drawer.isVisible()).toBe(false);
});

test('bell, drawer and centre agree, and 149 unread are still 99+', async () => {
  const visitor = await world.visit(await world.user(150), { panel: 'belfry-center' });
  await visitor.bell.click();
  await visitor.drawer.getByText('N150').click();
  await texts(visitor.panel.locator('[part=count]')).toEqual(['149 unread']);
  await texts(visitor.badge).toEqual(['99+']);
  expect([await unreadRows(visitor.drawer).count(), await unreadRows(visitor.panel).count()]).toEqual([9, 19]);
  await visitor.page.mouse.click(5, 5);
  expect(await visitor.drawer.isVisible()).toBe(false);
});

test('works by keyboard alone, and gives the focus back', async () => {
  const user = await world.user([{ category: 'sync' }, {}]);
  const { page, bell, drawer } = await world.visit(user);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('Tab', 'Enter');
  await expect.poll(() => hasFocus(drawer.getByRole('tab', { name: 'All' }))).toBe(true);
  await texts(drawer.getByRole('tab')).toHaveLength(4);
  await press('ArrowLeft');
  await texts(titles(drawer)).toEqual(['N1']);
  await press('Tab');
  expect(await hasFocus(drawer.getByRole('button', { name: 'Unread: N1' }))).toBe(true);
  await press('Enter');
  await expect.poll(user.unread).toEqual(['N2']);
  expect(await hasFocus(drawer.getByRole('button', { name: 'N1', exact: true }))).toBe(true);

  await press('Shift+Tab', 'Home');
  await texts(titles(drawer)).toEqual(['N2', 'N1']);
  await press('Shift+Tab', 'Shift+Tab', 'Shift+Tab', 'Space');
  await expect.poll(user.unread).toEqual([]);
  await press('Escape');
  await expect.poll(() => hasFocus(bell)).toBe(true);
  expect(await drawer.isVisible()).toBe(false);
});

test('takes a store that was set before the element was upgraded, and outlives being moved', async () => {
  const visitor = await world.visit(await world.user(2));
  await visitor.page.evaluate(`{
    const early = document.implementation.createHTMLDocument().createElement('belfry-bell');
    Object.assign(early, { inbox: host.inbox, locale: 'zh-CN' });
    document.querySelector('belfry-bell').replaceWith(early);
  }`);
  await expect.poll(() => visitor.bell.getAttribute('aria-label')).toBe('通知，2 条未读');
  await visitor.page.evaluate(`document.querySelector('main').append(document.querySelector('belfry-bell'))`);
  await visitor.bell.click();
  await texts(titles(visitor.drawer)).toEqual(['N2', 'N1']);
});
