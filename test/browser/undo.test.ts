import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { refundRef, titles, unreadRows, type Visitor } from './visitor.js';
import { type User, World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const LINES = '[part=result] span, [part=alert] span';

const loseAnswer = ({ page }: Visitor, url: RegExp) =>
  page.route(url, (route) => route.fetch().then(() => route.abort()), { times: 1 });

const markUnreadElsewhere = ({ id }: User, title: string) =>
  world.stack.database.query(
    'UPDATE tb_notification SET is_read = false, read_at = NULL, archived_at = NULL WHERE recipient_id = $1 AND title = $2',
    [id, title],
  );

test('a read-all whose answer was lost is told as done, and can be undone', async () => {
  const user = await world.user([{ is_read: true }, {}, {}]);
  const visitor = await world.visit(user, { panel });
  await loseAnswer(visitor, /read-all/);
  await visitor.panel.locator('[part=read-all]').click();
  await texts(visitor.panel.locator(LINES)).toEqual(['2 marked as read.']);
  expect(await unreadRows(visitor.panel).count()).toBe(0);
  await visitor.panel.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(user.unread).toEqual(['N2', 'N3']);
});

test('so can one for more than the page, which claims nothing while it cannot know', async () => {
  const user = await world.user(21);
  const visitor = await world.visit(user, { panel });
  await loseAnswer(visitor, /read-all/);
  const reconnect = await visitor.cut(/notifications\?.*(as_of|threaded)/);
  await visitor.panel.locator('[part=read-all]').click();
  await texts(visitor.panel.locator(LINES)).toEqual(['No answer came, so the change may not have been saved.']);
  await reconnect();
  await visitor.panel.locator('[part=reconnect]').click();
  await texts(visitor.panel.locator(LINES)).toEqual(['21 marked as read.']);
  await visitor.panel.locator('[part=undo]').click();
  await expect.poll(user.unread).toHaveLength(21);
});

test.each(['read-all', 'archive-all'])(
  'Undo of %s whose answer was lost leaves what another device had read before, or has read since',
  async (action) => {
    const user = await world.user(3);
    const visitor = await world.visit(user, { panel });
    const readElsewhere = (title: string) =>
      world.stack.database.query(
        'UPDATE tb_notification SET is_read = true, read_at = now() WHERE recipient_id = $1 AND title = $2',
        [user.id, title],
      );
    await readElsewhere('N1');
    await loseAnswer(visitor, new RegExp(action));
    await visitor.panel.locator(`[part=${action}]`).click();
    const undo = visitor.panel.locator('[part=undo]');
    await undo.waitFor();
    await readElsewhere('N2');
    await undo.click();
    await undo.waitFor({ state: 'detached' });
    await visitor.settled();
    await texts(titles(visitor.panel)).toEqual(['N3', 'N2', 'N1']);
    expect(await user.unread()).toEqual(['N3']);
  },
);

test('a read-all that takes two minutes is waited for, and an Undo whose answer was lost is no failure', async () => {
  const visitor = await world.visit(await world.user(21), { panel });
  const slow = await visitor.delayAnswer(/read-all/);
  await visitor.panel.locator('[part=read-all]').click();
  await slow.answered;
  await visitor.wait(120);
  await texts(visitor.panel.locator(LINES)).toEqual(['Saving…']);
  await slow.deliver();
  await loseAnswer(visitor, /undo/);
  await visitor.panel.getByRole('button', { name: 'Undo' }).click();
  await visitor.panel.getByRole('alert').waitFor();
  await visitor.wait(5);
  await texts(visitor.panel.locator(LINES)).toEqual([]);
  await texts(visitor.badge).toEqual(['21']);
});

test.each([
  ['panel', 'vue'],
  ['panel', 'plain'],
  ['drawer', 'plain'],
] as const)('Undo in the %s outlives opening a row and Back, in %s', async (where, app) => {
  const user = await world.user([refundRef(7), {}]);
  const visitor = await world.visit(user, { app, panel: app === 'plain' ? panel : undefined, realTime: true });
  const list = visitor[where];
  if (where === 'drawer') await visitor.bell.click();
  await list.getByRole('button', { name: 'Mark all read (2)' }).click();
  await list.locator('[part=undo]').waitFor();
  await list.getByText('N1').click();
  await visitor.page.getByRole('heading', { name: 'Refund' }).waitFor();
  await visitor.page.goBack();
  if (where === 'drawer') await visitor.bell.click();
  await texts(list.locator('[part=undo]')).toEqual(['Undo']);
  await list.locator('[part=undo]').click();
  await expect.poll(user.unread).toEqual(['N1', 'N2']);
});

test('Undo outlives closing the drawer while read-all is on its way, but not ten minutes', async () => {
  const visitor = await world.visit(await world.user(2));
  const slow = await visitor.delayAnswer(/read-all/);
  await visitor.bell.click();
  await visitor.drawer.getByRole('button', { name: 'Mark all read (2)' }).click();
  await visitor.page.keyboard.press('Escape');
  await slow.deliver();
  await visitor.settled();
  await visitor.bell.press('Enter');
  await texts(visitor.drawer.locator('[part=undo]')).toEqual(['Undo']);
  await visitor.settled();
  await visitor.page.clock.fastForward('10:01');
  await texts(visitor.drawer.locator(LINES)).toEqual([]);
});

test("one user's Undo is not offered to the next", async () => {
  const second = await world.user([{ title: 'second' }]);
  const visitor = await world.visit(await world.user(2));
  await visitor.bell.click();
  await visitor.drawer.getByRole('button', { name: 'Mark all read (2)' }).click();
  await visitor.drawer.locator('[part=undo]').waitFor();
  await visitor.page.keyboard.press('Escape');
  await visitor.setHost({ token: second.token });
  await visitor.bell.press('Enter');
  await texts(titles(visitor.drawer)).toEqual(['second']);
  expect(await visitor.drawer.locator(LINES).count()).toBe(0);
});

test("one tenant's Undo is not offered in another, not even while the token is on its way", async () => {
  const user = await world.user([{ tenant: '1' }, { tenant: '2' }]);
  const visitor = await world.visit(user, { host: { options: { tenant: 1 } } });
  await visitor.bell.click();
  await visitor.drawer.getByRole('button', { name: 'Mark all read (1)' }).click();
  await visitor.drawer.locator('[part=undo]').waitFor();
  await visitor.page.keyboard.press('Escape');
  await visitor.page.evaluate('host.token = new Promise((resolve) => (host.give = resolve)); host.inbox.setTenant(2)');
  await visitor.bell.press('Enter');
  await visitor.drawer.locator('[part=loading]').waitFor();
  expect(await visitor.drawer.locator(LINES).count()).toBe(0);
  await visitor.page.evaluate(`host.give('${user.token}')`);
  await texts(titles(visitor.drawer)).toEqual(['N2']);
  expect(await visitor.drawer.locator(LINES).count()).toBe(0);
});

test.each(['read-all', 'archive-all'])(
  'a failed Undo of %s stays on offer, though one of its rows is back',
  async (action) => {
    const user = await world.user(3);
    const visitor = await world.visit(user, { panel });
    const undo = visitor.panel.locator('[part=undo]');
    await visitor.panel.locator(`[part=${action}]`).click();
    await undo.waitFor();
    await markUnreadElsewhere(user, 'N3');
    const reconnect = await visitor.cut(/undo/);
    await undo.click();
    await visitor.panel.getByRole('alert').waitFor();
    await visitor.poll();
    expect(await visitor.panel.getByRole('alert').allInnerTexts()).toEqual(['The change could not be saved.']);
    await reconnect();
    await undo.click();
    await expect.poll(user.unread).toEqual(expect.arrayContaining(['N1', 'N2']));
  },
);

test('a read-all with a lost answer is done, though one row is back', async () => {
  const user = await world.user(3);
  const visitor = await world.visit(user, { panel });
  await visitor.page.route(/\/read-all/, async (route) => {
    await route.fetch();
    await markUnreadElsewhere(user, 'N1');
    await route.abort();
  });
  await visitor.panel.locator('[part=read-all]').click();
  await visitor.panel.locator('[part=undo], [part=alert]').waitFor();
  expect(await visitor.panel.getByRole('alert').count()).toBe(0);
  await visitor.panel.locator('[part=undo]').click();
  await expect.poll(user.unread).toEqual(['N1', 'N2', 'N3']);
});

test('a read-all that failed does not count as done when most rows are then read one by one', async () => {
  const visitor = await world.visit(await world.user(3), { panel });
  await visitor.cut(/read-all/);
  await visitor.panel.locator('[part=read-all]').click();
  await visitor.panel.getByRole('alert').waitFor();
  for (const title of ['N1', 'N2']) await visitor.panel.getByText(title).click();
  await visitor.poll();
  await texts(visitor.panel.locator(LINES)).toEqual(['These could not be marked as read. Please try again.']);
});
