import { expect, test } from 'vitest';
import { hasFocus, texts, violations } from './browser.js';
import { refundRef, row, titles, unreadRows } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const failures = (count: number) => Array(count).fill({ category: 'sync', type: 'card_sync.failed', thread: 1 });
const expiring = { category: 'expiry', type: 'customer.asset.expiring', thread: 2 };

test.each([
  ['drawer', 'admin', undefined],
  ['panel', 'admin', 'belfry-center'],
  ['panel', 'customer', 'belfry-list'],
] as const)(
  'in the %s of the %s family, a thread opens in place, in pages, and is read as one',
  async (where, family, panel) => {
    const user = await world.user([{}, ...Array(25).fill(expiring), {}], family);
    const visitor = await world.visit(user, { panel });
    if (where === 'drawer') await visitor.bell.click();
    const list = visitor[where];
    await texts(titles(list)).toEqual(['N27', 'N26', 'N1']);
    await texts(visitor.badge).toEqual(['27']);

    const toggle = list.getByRole('button', { name: '25 notifications' });
    await toggle.click();
    await texts(titles(list)).toEqual(['N27', ...Array.from({ length: 10 }, (_, index) => `N${26 - index}`), 'N1']);
    await list.getByLabel('Go to page').fill('3');
    await list.getByLabel('Go to page').press('Enter');
    await texts(titles(list)).toEqual(['N27', 'N26', 'N6', 'N5', 'N4', 'N3', 'N2', 'N1']);
    await row(list, 'N4').click();
    await user.receive([{ ...expiring, title: 'late' }]);
    await visitor.poll();
    await list.getByRole('button', { name: 'Mark read (24)' }).click();
    await expect.poll(user.unread).toEqual(['N1', 'N27', 'late']);
    await expect.poll(() => unreadRows(list).count()).toBe(2);

    await list.getByRole('button', { name: 'Undo' }).click();
    await expect.poll(user.unread).toHaveLength(27);
    await toggle.click();
    await texts(titles(list)).toEqual(['N27', 'N26', 'N1']);
  },
);

test('`flat` gives the plain list, and can be changed', async () => {
  const visitor = await world.visit(await world.user(failures(3)), { panel });
  await visitor.page.evaluate(
    `for (const element of document.querySelectorAll('belfry-bell, ${panel}')) element.setAttribute('flat', '')`,
  );
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2', 'N1']);
  await visitor.bell.click();
  await texts(titles(visitor.drawer)).toEqual(['N3', 'N2', 'N1']);
  await visitor.page.evaluate(`document.querySelector('${panel}').flat = false`);
  await texts(titles(visitor.panel)).toEqual(['N3']);
});

test('under the unread filter, the newest row stays with its thread while it is being read', async () => {
  const visitor = await world.visit(await world.user(failures(3)), { panel });
  await visitor.choose('Status', 'Unread');
  await visitor.panel.getByText('N3').click();
  await visitor.poll();
  await texts(titles(visitor.panel)).toEqual(['N3']);
  await texts(visitor.panel.locator('.thread-controls button')).toEqual(['3 notifications', 'Mark read (2)']);
  await visitor.panel.getByRole('button', { name: '3 notifications' }).click();
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2', 'N1']);
});

test('a thread that does not load offers a retry, and passes axe once it has', async () => {
  const visitor = await world.visit(await world.user(failures(12)), { panel });
  const reconnect = await visitor.cut(/thread=/);
  await visitor.panel.getByRole('button', { name: '12 notifications' }).click();
  const retry = visitor.panel.locator('[part=thread]').getByRole('button', { name: 'Try again' });
  await retry.waitFor();
  await reconnect();
  await retry.click();
  await texts(titles(visitor.panel)).toHaveLength(10);
  await visitor.page.clock.resume();
  expect(await violations(visitor.page)).toEqual([]);
});

test('a thread shows an unread critical inside it, until that is read', async () => {
  const visitor = await world.visit(
    await world.user([{ thread: 1, severity: 'critical' }, { thread: 1 }, { thread: 1 }]),
    { panel },
  );
  const severity = row(visitor.panel, 'N3').locator('[part=severity]');
  await visitor.choose('Status', 'Unread');
  await visitor.panel.getByText('N3').click();
  await visitor.settled();
  await texts(severity).toEqual(['Critical']);
  await visitor.panel.locator('[part=thread-toggle]').click();
  await visitor.panel.getByText('N1').click();
  await texts(row(visitor.panel, 'N2').locator('[part=severity]')).toEqual([]);
  await visitor.choose('Status', 'All');
  await texts(visitor.panel.locator('[part=severity]')).toEqual([]);
});

test("a thread's pager stays in view and keeps the focus", async () => {
  const visitor = await world.visit(await world.user(failures(35)), { viewport: { width: 390, height: 600 } });
  await visitor.bell.click();
  await visitor.drawer.locator('[part=thread-toggle]').click();
  const next = visitor.drawer.getByLabel('Next page');
  for (const first of ['N25', 'N15']) {
    await visitor.settled();
    await expect.poll(async () => (await next.boundingBox())?.y).toBeLessThan(520);
    await next.press('Enter');
    await texts(titles(visitor.drawer).nth(1)).toEqual([first]);
    expect(await hasFocus(next)).toBe(true);
  }
});

test.each(['vue', 'plain'] as const)(
  'the drawer returns to its place in a thread after a row has led away, in %s',
  async (app) => {
    const user = await world.user([...Array(25).fill({ thread: 1, ...refundRef(7) }), ...Array(8).fill({})]);
    const visitor = await world.visit(user, { app, realTime: true });
    await visitor.bell.click();
    await visitor.drawer.locator('[part=thread-toggle]').click();
    await visitor.drawer.getByLabel('Next page').click();
    await visitor.drawer.getByText('N8', { exact: true }).click();
    await visitor.page.getByRole('heading', { name: 'Refund' }).waitFor();
    await visitor.bell.click();
    await texts(titles(visitor.drawer).nth(9)).toEqual(['N15']);
    const { y } = await row(visitor.drawer, 'N8').boundingBox();
    expect(y > 100 && y < 600).toBe(true);
  },
);
