import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { refundRef, row, titles, unreadRows } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const UNSAVED = 'The change could not be saved.';
const UNAVAILABLE = 'The related page is not available.';

test('a failed mark is told only until the row is read, and hides no other notice', async () => {
  const visitor = await world.visit(await world.user([refundRef('deleted')]), { panel });
  const notice = visitor.panel.locator('[part=notice]');
  await visitor.page.context().setOffline(true);
  await visitor.panel.getByRole('button', { name: 'Mark as read' }).click();
  await texts(notice).toEqual([UNSAVED]);
  await visitor.panel.getByText('N1').click();
  await texts(notice).toEqual(['The related page could not be opened. Try again']);
  await visitor.page.context().setOffline(false);
  await visitor.panel.getByText('N1').click();
  await texts(notice).toEqual([UNAVAILABLE]);
});

test('a failed mark is told also when the target check succeeds', async () => {
  const user = await world.user([refundRef(7), refundRef('deleted')]);
  const visitor = await world.visit(user, { panel });
  const noticeOf = (title: string) => texts(row(visitor.panel, title).locator('[part=notice]'));
  const recover = await visitor.refuse(/\/read$/, 500);
  await visitor.panel.getByText('N2').click();
  await noticeOf('N2').toEqual([`${UNAVAILABLE} ${UNSAVED}`]);
  await visitor.panel.getByText('N1').click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  // After two failures, the next refresh is due in 10 s.
  await visitor.wait(10);
  await visitor.settled();
  await noticeOf('N1').toEqual([`${UNSAVED} Try again`]);
  await expect.poll(() => unreadRows(visitor.panel).count()).toBe(2);

  await recover();
  await visitor.panel.getByRole('button', { name: 'Try again' }).click();
  await noticeOf('N1').toEqual([]);
  await visitor.readAll('Mark all read (1)');
  await noticeOf('N2').toEqual([]);
});

test('a failed mark whose answer was only lost is told no longer once a refresh shows it saved', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user, { panel });
  const notice = visitor.panel.locator('[part=notice]');
  await visitor.page.route(/\/read$/, (route) => route.fetch().then(() => route.abort()));
  await visitor.panel.getByRole('button', { name: 'Mark as read' }).click();
  await texts(notice).toEqual([UNSAVED]);
  await visitor.wait(5);
  await texts(notice).toEqual([]);

  // Nor does it come back when another device makes the row unread.
  await world.stack.database.query(
    'UPDATE tb_notification SET is_read = false, read_at = NULL WHERE recipient_id = $1',
    [user.id],
  );
  await visitor.poll();
  await expect.poll(() => unreadRows(visitor.panel).count()).toBe(1);
  expect(await notice.count()).toBe(0);
});

test('a row says "Muted" only while its type is', async () => {
  const visitor = await world.visit(await world.user([{ category: 'sync', type: 'card_sync.failed' }]), { panel });
  const notice = visitor.panel.locator('[part=notice]');
  await visitor.panel.getByRole('button', { name: 'Mute this type' }).click();
  await texts(notice).toEqual(['Muted: new ones will arrive as read.']);
  await visitor.bell.click();
  await visitor.drawer.getByRole('button', { name: 'Preferences' }).click();
  await visitor.drawer.getByRole('switch', { name: 'Card sync failed' }).check();
  await visitor.settled();
  await texts(notice).toEqual([]);
});

const REMOVED = 'This notification has been removed.';

test('under Unread, an opened row stays until it is withdrawn, and then says that it has gone', async () => {
  const user = await world.user([{}, { created_at: '2020-01-01T00:00:00Z' }]);
  const visitor = await world.visit(user, { panel });
  await visitor.choose('Status', 'Unread');
  await visitor.panel.getByText('N2').click();
  await visitor.poll();
  await texts(titles(visitor.panel)).toEqual(['N1', 'N2']);
  await user.withdraw('N2');
  await visitor.poll();
  await texts(visitor.panel.locator('li')).toEqual([expect.stringContaining('N1'), REMOVED]);
  await visitor.panel.getByText('N1').click();
  await texts(visitor.panel.getByText(REMOVED)).toEqual([]);
});

test.each(['drawer', 'panel'] as const)('a row of the %s that is withdrawn as it is clicked says so', async (where) => {
  const user = await world.user([refundRef(7)]);
  const visitor = await world.visit(user, { panel });
  if (where === 'drawer') await visitor.bell.click();
  await texts(titles(visitor[where])).toEqual(['N1']);
  await user.withdraw('N1');
  await visitor[where].getByText('N1').click();
  await texts(visitor[where].getByText(REMOVED)).toEqual([REMOVED]);
  expect([await titles(visitor[where]).count(), await visitor.visited()]).toEqual([0, []]);
});

test('an opened row that is archived in another tab leaves, and is not said to be removed', async () => {
  const visitor = await world.visit(await world.user(2), { panel });
  await visitor.choose('Status', 'Unread');
  await visitor.panel.getByText('N2').click();
  const other = await visitor.inAnotherTab();
  await row(other.panel, 'N2').getByRole('button', { name: 'Archive' }).press('Enter');
  await texts(titles(visitor.panel)).toEqual(['N1']);
  expect(await visitor.panel.getByText(REMOVED).count()).toBe(0);
});
