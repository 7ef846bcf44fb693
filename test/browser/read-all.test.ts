import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { hasFocus, texts } from './browser.js';
import { row, titles, unreadRows } from './visitor.js';
import { type User, World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const center = (user: User) => world.visit(user, { panel });
const alert = { title: 'alert', severity: 'critical' };

test('covers every page of the chosen category, and no other', async () => {
  const user = await world.user([...Array(60).fill({}), { category: 'expiry' }]);
  const visitor = await center(user);
  await visitor.choose('Category', 'Approval');
  await visitor.readAll('Mark Approval read (60)');
  expect(await user.unread()).toEqual(['N61']);
  await texts(visitor.badge).toEqual(['1']);
  expect(await unreadRows(visitor.panel).count()).toBe(0);
  expect(await visitor.panel.getByRole('button', { name: 'Mark Approval read' }).isDisabled()).toBe(true);
});

test('follows every filter, says how many it will mark, and is disabled at none', async () => {
  const rejected = { type: 'refund.rejected', severity: 'warning' };
  const user = await world.user([...Array(45).fill(rejected), { ...rejected, severity: 'info' }, alert, {}]);
  const visitor = await center(user);
  const button = visitor.panel.locator('[part=read-all]');
  await texts(button).toEqual(['Mark all read (48)']);
  for (const [filter, label] of [
    ['Severity', 'Error'],
    ['Status', 'Read'],
  ] as const) {
    await visitor.choose(filter, label);
    expect(await button.isDisabled()).toBe(true);
    await button.click({ force: true });
    await visitor.choose(filter, 'All');
  }
  await visitor.choose('Type', 'Refund request rejected');
  await texts(button).toEqual(['Mark these read (46)']);
  await visitor.choose('Severity', 'Warning');
  await visitor.readAll('Mark these read (45)');
  expect(await user.unread()).toEqual(['N46', 'alert', 'N48']);
});

test('what arrives during page 3 stays unread after a poll, and a button leads to it', async () => {
  const user = await world.user(65);
  const visitor = await center(user);
  await visitor.goToPage(3);
  await user.receive([alert]);
  await visitor.poll();
  await texts(visitor.badge).toEqual(['66']);
  await texts(titles(visitor.panel).first()).toEqual(['N25']);
  await visitor.readAll('Mark all read (65)');
  expect(await user.unread()).toEqual(['alert']);

  await visitor.panel.getByRole('button', { name: '1 new notification' }).click();
  await texts(titles(visitor.panel).first()).toEqual(['alert']);
  await texts(visitor.panel.locator('[part=new], [part=read-all]')).toEqual(['Mark all read (1)']);
});

test.each(['drawer', 'panel'] as const)(
  'what arrives while the top of the %s is scrolled away waits too',
  async (where) => {
    const user = await world.user(30);
    const visitor = await world.visit(user, { panel, viewport: { width: 1280, height: 500 } });
    if (where === 'drawer') await visitor.bell.click();
    const list = visitor[where];
    await row(list, 'N21').scrollIntoViewIfNeeded();
    await user.receive([alert]);
    await visitor.poll();
    await texts(list.locator('[part=read-all]')).toEqual(['Mark all read (30)']);
    const button = list.getByRole('button', { name: '1 new notification' });
    expect((await button.boundingBox())?.y).toBeGreaterThan(60);
    await button.click();
    await texts(titles(list).first()).toEqual(['alert']);
    await expect.poll(async () => (await row(list, 'alert').boundingBox())?.y).toBeGreaterThan(60);
  },
);

test('leaves a row that was committed after the list was read, though its id is lower', async () => {
  const user = await world.user();
  const slowWriter = new pg.Client(world.stack.database.url);
  await slowWriter.connect();
  onTestFinished(() => slowWriter.end());
  await slowWriter.query('BEGIN');
  await user.receive([alert], slowWriter);
  await user.receive(2);
  const visitor = await center(user);
  await slowWriter.query('COMMIT');
  await visitor.readAll('Mark all read (2)');
  expect(await user.unread()).toEqual(['alert']);
});

test('covers imported history, which has higher ids than newer rows', async () => {
  const user = await world.user(55);
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  await user.receive(Array.from({ length: 150 }, (_, index) => ({ created_at: daysAgo(1 + ((index * 67) % 151)) })));
  const visitor = await center(user);
  await user.receive([{ title: 'late' }]);
  await visitor.readAll('Mark all read (205)');
  expect(await user.unread()).toEqual(['late']);
});

test('says so when it fails, and shows nothing as read', async () => {
  const visitor = await center(await world.user(2));
  const reconnect = await visitor.cut(/read-all/);
  await visitor.panel.getByRole('button', { name: 'Mark all read' }).click();
  await texts(visitor.panel.getByRole('alert')).toEqual(['These could not be marked as read. Please try again.']);
  expect(await unreadRows(visitor.panel).count()).toBe(2);
  await reconnect();
  await visitor.readAll('Mark all read (2)');
  await texts(visitor.badge).toEqual([]);
});

test('Undo makes exactly those rows unread again, also after a failure', async () => {
  const user = await world.user([{ is_read: true }, {}, {}]);
  const visitor = await center(user);
  await visitor.readAll('Mark all read (2)');
  const undo = visitor.panel.getByRole('button', { name: 'Undo' });
  const reconnect = await visitor.cut(/undo/);
  await undo.click();
  await texts(visitor.panel.getByRole('alert')).toEqual(['The change could not be saved.']);
  await reconnect();
  await undo.press('Enter');
  await texts(visitor.panel.getByRole('status').first()).toEqual(['2 marked as unread.']);
  await texts(visitor.badge).toEqual(['2']);
  expect([await user.unread(), await unreadRows(visitor.panel).count()]).toEqual([['N2', 'N3'], 2]);
  expect(await hasFocus(visitor.panel.locator('#feed'))).toBe(true);
});

test('a row is marked unread, and read, by mouse, touch and keyboard, without being opened', async () => {
  const user = await world.user(Array(3).fill({ is_read: true, ref_type: 'refund_detail', ref_id: '1' }));
  const visitor = await world.visit(user, { panel, hasTouch: true });
  const markUnread = (title: string) => row(visitor.panel, title).getByRole('button', { name: 'Mark as unread' });
  await markUnread('N1').click();
  await markUnread('N2').tap();
  await visitor.panel.getByRole('button', { name: 'N3' }).focus();
  await visitor.page.keyboard.press('Tab');
  await visitor.page.keyboard.press('Space');
  await expect.poll(user.unread).toEqual(['N1', 'N2', 'N3']);
  await texts(visitor.badge).toEqual(['3']);
  await visitor.page.keyboard.press('Space');
  await expect.poll(user.unread).toEqual(['N1', 'N2']);
  expect(visitor.requests.filter((request) => request.endsWith('/target'))).toEqual([]);
});

test('another window follows a change at once', async () => {
  const first = await center(await world.user(3));
  const second = await first.inAnotherTab();
  await first.panel.getByText('N1').click();
  await texts(second.badge).toEqual(['2']);
  await second.readAll('Mark all read (2)');
  await texts(first.badge).toEqual([]);
  expect(await unreadRows(first.panel).count()).toBe(0);
});
