import { expect, onTestFinished, test } from 'vitest';
import { hasFocus, texts } from './browser.js';
import { refundRef, row, titles, unreadRows } from './visitor.js';
import { owner, World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const notice = '[part=notice]';

test('a click shows it as read at once, then marks it, then asks for the target, then navigates', async () => {
  const visitor = await world.visit(await world.user([{ id: '9007199254740991001', ...refundRef('42') }]));
  await visitor.bell.click();
  await texts(titles(visitor.drawer)).toEqual(['N1']);
  const read = await visitor.delayAnswer(/\/read$/);
  await visitor.drawer.getByText('Some text.').click();
  await texts(visitor.badge).toEqual([]);
  expect(await unreadRows(visitor.drawer).count()).toBe(0);
  await read.answered;
  const aboutIt = () => visitor.requests.filter((request) => request.includes('9007199254740991001'));
  expect(aboutIt()).toEqual(['PUT /9007199254740991001/read']);

  await read.deliver();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/42']);
  expect(aboutIt()).toEqual(['PUT /9007199254740991001/read', 'GET /9007199254740991001/target']);
  await visitor.drawer.waitFor({ state: 'hidden' });
});

test('a deleted resource, or a type that the host has no route for, shows its text and goes nowhere', async () => {
  const user = await world.user([refundRef('deleted'), { ref_type: 'card_detail', ref_id: '1' }]);
  const visitor = await world.visit(user, { panel });
  await visitor.panel.getByLabel('Status').selectOption('Unread');
  await visitor.settled();
  for (const title of ['N1', 'N2']) {
    const item = row(visitor.panel, title);
    await item.click();
    await texts(item.locator(notice)).toEqual(['The related page is not available.']);
    await visitor.settled();
    expect(await item.getByText('Some text.').isVisible()).toBe(true);
  }
  expect([await visitor.visited(), await user.unread()]).toEqual([[], []]);
});

test('a 503 or a failing router offers a retry, and never makes it unread again', async () => {
  const user = await world.user([refundRef('7')]);
  const visitor = await world.visit(user, { panel, host: { brokenRouter: true } });
  const retry = visitor.panel.getByRole('button', { name: 'Try again' });
  const status = async (click: Promise<void>) =>
    (await Promise.all([visitor.page.waitForResponse(/target/), click]))[0].status();
  owner.isDown = true;
  onTestFinished(() => void Object.assign(owner, { isDown: false }));
  expect(await status(visitor.panel.getByText('N1').click())).toBe(503);
  await retry.waitFor();
  owner.isDown = false;
  expect(await status(retry.click())).toBe(200);
  await retry.waitFor();
  await visitor.wait(30);
  await visitor.settled();
  expect([await unreadRows(visitor.panel).count(), await user.unread()]).toEqual([0, []]);

  await visitor.setHost({ brokenRouter: false });
  await retry.click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  expect(await hasFocus(visitor.panel.getByRole('button', { name: 'N1' }))).toBe(true);
});

test('when marking fails it still navigates, and the next refresh decides', async () => {
  const visitor = await world.visit(await world.user([refundRef('7')]), { panel });
  await visitor.cut(/\/read$/);
  await visitor.panel.getByText('N1').click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  expect(await unreadRows(visitor.panel).count()).toBe(0);
  await visitor.wait(5);
  await texts(visitor.badge).toEqual(['1']);
  await expect.poll(() => unreadRows(visitor.panel).count()).toBe(1);
});

test('a slow target leads nowhere once the user has clicked another, or closed the drawer', async () => {
  const visitor = await world.visit(await world.user(['1', '2', '3'].map(refundRef)), { panel });
  for (const moveOn of [() => visitor.page.keyboard.press('Escape'), () => visitor.drawer.getByText('N2').click()]) {
    await visitor.bell.click();
    const target = await visitor.delayAnswer(/target/);
    await visitor.drawer.getByText('N1').click();
    await target.answered;
    await moveOn();
    await expect.poll(() => visitor.bell.getAttribute('aria-expanded')).toBe('false');
    await target.deliver();
    await visitor.settled();
  }
  expect(await visitor.visited()).toEqual(['/refunds/2']);
});

test('a failing router leaves the drawer open, with a retry', async () => {
  const visitor = await world.visit(await world.user([refundRef(7)]), { host: { brokenRouter: true } });
  await visitor.bell.click();
  await visitor.drawer.getByText('N1').click();
  const retry = visitor.drawer.getByRole('button', { name: 'Try again' });
  await retry.waitFor();
  await visitor.setHost({ brokenRouter: false });
  await retry.click();
  await expect.poll(() => visitor.bell.getAttribute('aria-expanded')).toBe('false');
  expect(await visitor.visited()).toEqual(['/refunds/7']);
});

test('a click while offline is not shown as read, and "Try again" sends the mark', async () => {
  const user = await world.user([refundRef(7), {}]);
  const visitor = await world.visit(user, { panel });
  await visitor.page.context().setOffline(true);
  await visitor.panel.getByText('N2').click();
  await texts(visitor.panel.locator(notice)).toEqual(['The change could not be saved. Try again']);
  await visitor.panel.getByText('N1').click();
  await texts(visitor.panel.locator(notice)).toEqual([
    'The change could not be saved.',
    'The related page could not be opened. Try again',
  ]);
  expect([await unreadRows(visitor.panel).count(), await visitor.badge.textContent()]).toEqual([2, '2']);

  await visitor.page.context().setOffline(false);
  await visitor.panel.locator(notice).getByRole('button').click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  expect(await user.unread()).toEqual(['N2']);
});

test('"Try again" sends the mark also while the row still shows as read', async () => {
  const user = await world.user([refundRef(7)]);
  const visitor = await world.visit(user, { panel });
  const reconnect = await visitor.cut(/notifications/);
  await visitor.panel.getByText('N1').click();
  await visitor.panel.locator(notice).waitFor();
  await reconnect();
  await visitor.panel.locator(notice).getByRole('button').click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  expect(await user.unread()).toEqual([]);
});

test.each([
  ['Ctrl-click', { modifiers: ['ControlOrMeta'] }],
  ['middle click', { button: 'middle' }],
] as const)('a %s opens a new tab, after the same check', async (_, how) => {
  const user = await world.user([refundRef('deleted'), refundRef(7)]);
  const visitor = await world.visit(user);
  const context = visitor.page.context();
  await visitor.bell.click();
  await visitor.drawer.getByText('N1').click(how);
  await texts(visitor.drawer.locator(notice)).toEqual(['The related page is not available.']);
  expect(context.pages()).toHaveLength(1);

  const [tab] = await Promise.all([context.waitForEvent('page'), visitor.drawer.getByText('N2').click(how)]);
  await tab.waitForURL('**/refunds/7');
  expect(await tab.evaluate('opener')).toBe(null);
  expect([await visitor.visited(), await user.unread(), await visitor.drawer.isVisible()]).toEqual([[], [], true]);
});

test('a new tab that the browser blocks is offered as a link', async () => {
  const visitor = await world.visit(await world.user([refundRef(7)]), { panel });
  await visitor.page.evaluate('void (window.open = () => null)');
  await visitor.panel.getByText('N1').click({ button: 'middle' });
  expect(await visitor.panel.getByRole('link', { name: 'Open in a new tab' }).getAttribute('href')).toBe('/refunds/7');
});

test.each(['drawer', 'panel'] as const)('the focus moves from the %s to the record that was opened', async (from) => {
  const visitor = await world.visit(await world.user([refundRef(7)]), { app: 'react', realTime: true });
  if (from === 'drawer') await visitor.bell.press('Enter');
  await visitor[from].getByRole('button', { name: 'N1' }).press('Enter');
  await expect.poll(() => hasFocus(visitor.page.getByRole('heading', { name: 'Refund' }))).toBe(true);
});
