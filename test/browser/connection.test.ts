import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { row, titles, unreadRows } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const SIGNED_OUT = 'You are signed out. Sign in to see new notifications.';

test('with a token that cannot be renewed it says so, and shows no click as read', async () => {
  const user = await world.user(2);
  const visitor = await world.visit(user, { panel });
  await visitor.setHost({ token: `${user.token.slice(0, -8)}AAAAAAAA` });
  await visitor.panel.getByText('N1').click();
  await texts(visitor.panel.locator('[part=connection] span')).toEqual([SIGNED_OUT]);
  await visitor.panel.locator('[part=notice]').waitFor();
  expect([await unreadRows(visitor.panel).count(), await visitor.badge.textContent()]).toEqual([2, '2']);

  await visitor.setHost({ token: user.token });
  await visitor.panel.locator('[part=connection]').getByRole('button', { name: 'Try again' }).click();
  await texts(visitor.panel.locator('[part=connection]')).toEqual([]);
});

test('with no token it says so and keeps the count, but no text', async () => {
  const user = await world.user(36);
  const visitor = await world.visit(user, { panel });
  await visitor.setHost({ token: null });
  await visitor.poll();
  await texts(visitor.panel.locator('#feed strong')).toEqual([SIGNED_OUT]);
  expect([await visitor.badge.textContent(), await titles(visitor.panel).count()]).toEqual(['36', 0]);
  expect(await visitor.bell.getAttribute('title')).toBe(SIGNED_OUT);
  await visitor.bell.click();
  await texts(visitor.drawer.locator('#feed strong')).toEqual([SIGNED_OUT]);

  await visitor.setHost({ token: user.token });
  await visitor.drawer.getByRole('button', { name: 'Try again' }).click();
  await texts(titles(visitor.drawer)).toHaveLength(10);
});

test('a mark that was not answered is taken back when the next refresh fails too', async () => {
  const visitor = await world.visit(await world.user(2), { panel });
  await visitor.cut(/notifications/);
  await visitor.panel.getByText('N1').click();
  await texts(visitor.panel.locator('[part=notice]')).toEqual(['The change could not be saved. Try again']);
  await visitor.wait(5);
  await visitor.panel.locator('[part=connection]').waitFor();
  expect([await unreadRows(visitor.panel).count(), await visitor.badge.textContent()]).toEqual([2, '2']);
});

test('a tap or a key on a hanging server shows at once that it is waiting', async () => {
  const visitor = await world.visit(await world.user(2), { panel, hasTouch: true });
  await visitor.page.route(/notifications/, () => undefined);
  await visitor.panel.getByText('N1').tap();
  await row(visitor.panel, 'N1').getByText('Opening…').waitFor();
  await visitor.panel.getByRole('button', { name: 'N2' }).press('Enter');
  await row(visitor.panel, 'N2').getByText('Opening…').waitFor();
  await visitor.wait(10);
  await texts(row(visitor.panel, 'N2').locator('[part=notice]')).toEqual(['The change could not be saved. Try again']);
});

test('a getToken that never answers is a failure after 10 s', async () => {
  const visitor = await world.visit(await world.user(1), { panel });
  await visitor.page.evaluate('void (host.token = new Promise(() => undefined))');
  await visitor.wait(40);
  await visitor.panel.locator('[part=connection]').waitFor();
});

test('it refreshes as soon as the network is back', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user);
  await visitor.page.context().setOffline(true);
  await user.receive(1);
  await visitor.page.context().setOffline(false);
  await texts(visitor.badge).toEqual(['2']);
});

test('it works without the functions that Chromium 86 and Safari 15.4 lack', async () => {
  const script = `
    delete AbortSignal.timeout; delete Object.hasOwn; delete Array.prototype.at; delete Array.prototype.findLast;
    delete window.structuredClone; delete HTMLElement.prototype.inert;`;
  const user = await world.user(2);
  const visitor = await world.visit(user, { before: ({ page }) => page.addInitScript(script) });
  await texts(visitor.badge).toEqual(['2']);
  await visitor.bell.click();
  await visitor.page.keyboard.press('End');
  await visitor.page.keyboard.press('Home');
  await visitor.drawer.getByText('N1').click();
  await expect.poll(user.unread).toEqual(['N2']);
});

test('a bell by itself says in words that it is out of date, or signed out', async () => {
  const visitor = await world.visit(await world.user(2), { hasTouch: true });
  const status = visitor.page.getByRole('status');
  const reconnect = await visitor.cut(/notifications/);
  await visitor.poll();
  await texts(status).toEqual(['Not updated']);
  expect(await status.getByText('Not updated').isVisible()).toBe(true);
  expect(await visitor.bell.getAttribute('aria-label')).toBe(
    'Notifications, 2 unread. Not up to date: the last refresh failed.',
  );
  await reconnect();
  await visitor.wait(5);
  await texts(status).toEqual(['']);
  await visitor.setHost({ token: null });
  await visitor.poll();
  await texts(status).toEqual(['Signed out']);
});

test('a refresh that a slow read-all holds up for 10 s is reported, and is made good afterwards', async () => {
  const user = await world.user([{ tenant: 'A' }, { tenant: 'B' }]);
  const visitor = await world.visit(user, { panel, host: { options: { tenant: 'A' } } });
  const slow = await visitor.delayAnswer(/read-all/);
  await visitor.panel.locator('[part=read-all]').click();
  await slow.answered;
  await visitor.page.evaluate(`host.inbox.setTenant('B')`);
  await visitor.wait(10);
  expect(await visitor.page.evaluate('host.inbox.getState().connection')).toBe('stale');
  await visitor.panel.locator('[part=load-error]').waitFor();
  await slow.deliver();
  await texts(titles(visitor.panel)).toEqual(['N2']);
  await texts(visitor.panel.locator('[part=connection]')).toEqual([]);
});

test('a mark that is still on its way does not fail with the refresh that waited for it', async () => {
  const visitor = await world.visit(await world.user());
  await visitor.page.route(/read$/, () => undefined);
  await visitor.page.evaluate(`host.inbox.markRead('7'); host.inbox.markUnread('7'); void host.inbox.refresh()`);
  await visitor.wait(11);
  expect(await visitor.page.evaluate('host.inbox.getState().connection')).toBe('stale');
  expect(await visitor.page.evaluate(`host.inbox.getState().marks.get('7').status`)).toBe('pending');
});
