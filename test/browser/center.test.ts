import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { titles, unreadRows, type Visitor } from './visitor.js';
import { type User, World } from './world.js';

const world = new World();
const center = (user: User) => world.visit(user, { panel: 'belfry-center' });
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

async function choose(visitor: Visitor, filter: string, label: string) {
  await visitor.panel.getByLabel(filter, { exact: true }).selectOption({ label });
  await visitor.settled();
}

async function readAll(visitor: Visitor, name = 'Mark all read') {
  await visitor.panel.getByRole('button', { name }).click();
  await visitor.panel.getByText('Marked as read.').waitFor();
}

test('filters by category, type, severity and read state', async () => {
  const visitor = await center(
    await world.user([
      { category: 'sync', type: 'card_sync.failed', severity: 'error' },
      { type: 'refund.rejected', severity: 'warning' },
      { severity: 'warning' },
      { is_read: true },
      {},
    ]),
  );
  for (const [filter, label, shown] of [
    ['Category', 'Approval', ['N5', 'N4', 'N3', 'N2']],
    ['Type', 'Refund request approved', ['N5', 'N4', 'N3']],
    ['Severity', 'Info', ['N5', 'N4']],
    ['Status', 'Read', ['N4']],
    ['Status', 'Unread', ['N5']],
    ['Category', 'Sync', []],
  ] as const) {
    await choose(visitor, filter, label);
    await texts(titles(visitor.panel)).toEqual(shown);
  }
  await texts(visitor.panel.getByLabel('Type').locator('option')).toEqual(['All', 'Card sync failed']);
  await visitor.panel.getByRole('button', { name: 'Clear filters' }).click();
  await texts(titles(visitor.panel)).toHaveLength(5);
  await texts(visitor.panel.locator('option:checked')).toEqual(['All', 'All', 'All', 'All']);
});

test('pages on the server, and leaves a page that has emptied', async () => {
  const visitor = await center(await world.user(41));
  await choose(visitor, 'Status', 'Unread');
  for (const first of ['N21', 'N1']) {
    await visitor.panel.getByLabel('Next page').click();
    await texts(titles(visitor.panel).first()).toEqual([first]);
  }
  await texts(visitor.panel.locator('[part=pager] span')).toEqual(['41 in total', 'Page 3 of 3']);
  expect(await visitor.panel.getByLabel('Next page').isDisabled()).toBe(true);
  await readAll(visitor);
  await visitor.panel.getByText('No matching notifications').waitFor();
  expect(await visitor.panel.getByText('Marked as read.').count()).toBe(1);
  expect(await visitor.panel.locator('[part=pager]').count()).toBe(0);
});

test('read-all covers every page of the chosen category, and no other', async () => {
  const user = await world.user([...Array(60).fill({}), { category: 'expiry' }]);
  const visitor = await center(user);
  await choose(visitor, 'Category', 'Approval');
  await readAll(visitor, 'Mark Approval read');
  expect(await user.unread()).toEqual(['N61']);
  await texts(visitor.badge).toEqual(['1']);
  expect(await unreadRows(visitor.panel).count()).toBe(0);
  expect(await visitor.panel.getByRole('button', { name: 'Mark Approval read' }).isDisabled()).toBe(true);
});

test('read-all covers what a filter and a later page hide, and not what came after the last refresh', async () => {
  const user = await world.user([...Array(25).fill({ severity: 'warning' }), {}, {}]);
  const visitor = await center(user);
  await choose(visitor, 'Severity', 'Warning');
  await visitor.panel.getByLabel('Next page').click();
  await texts(titles(visitor.panel).first()).toEqual(['N5']);
  await user.receive([{ title: 'late' }]);
  await readAll(visitor);
  expect(await user.unread()).toEqual(['late']);
  await texts(visitor.badge).toEqual(['1']);
});

test.each([
  ['oldest first', (index: number) => 200 - index],
  ['newest first', (index: number) => 1 + index],
  ['in no order', (index: number) => 1 + ((index * 67 + 77) % 151)],
])('read-all covers history that was imported %s, with higher ids than newer rows', async (_, age) => {
  const user = await world.user(55);
  await user.receive(Array.from({ length: 150 }, (_, index) => ({ created_at: daysAgo(age(index)) })));
  const visitor = await center(user);
  await texts(visitor.panel.locator('[part=count]')).toEqual(['205 unread']);
  await user.receive([{ title: 'late' }]);
  await readAll(visitor);
  expect(await user.unread()).toEqual(['late']);
});

test('a read-all that fails says so, and shows nothing as read', async () => {
  const visitor = await center(await world.user(2));
  const mend = await visitor.cut(/read-all/);
  await visitor.panel.getByRole('button', { name: 'Mark all read' }).click();
  await texts(visitor.panel.getByRole('alert')).toEqual(['These could not be marked as read. Please try again.']);
  expect(await unreadRows(visitor.panel).count()).toBe(2);
  await mend();
  await readAll(visitor);
  await texts(visitor.badge).toEqual([]);
});

test("the customers' list uses only their routes", async () => {
  const user = await world.user([{ category: 'sync' }, {}, { ref_type: 'refund_detail', ref_id: '1' }], 'customer');
  const visitor = await world.visit(user, { panel: 'belfry-list' });
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2']);
  await visitor.panel.getByText('N3').click();
  await expect.poll(user.unread).toEqual(['N1', 'N2']);
  await readAll(visitor);
  expect(await user.unread()).toEqual(['N1']);
  await visitor.bell.click();
  await texts(visitor.drawer.getByRole('tab')).toEqual(['All', 'Approval', 'Expiry']);
  await visitor.settled();
  expect(visitor.requests.filter((request) => /target|types|summary/.test(request))).toEqual([]);
});
