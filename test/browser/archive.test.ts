import { expect, test } from 'vitest';
import { hasFocus, texts, violations } from './browser.js';
import { row, titles } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const button = (within, name: string) => within.getByRole('button', { name, exact: true });

test.each([
  ['belfry-center', 'admin'],
  ['belfry-list', 'customer'],
] as const)('in %s, read-all and archive-all take only what a search finds', async (panel, family) => {
  const user = await world.user([{ body: 'R&D 50% off' }, { body: 'r&d, 50%' }, { body: 'R&D 500' }], family);
  const visitor = await world.visit(user, { panel });
  const search = visitor.panel.getByRole('searchbox');
  visitor.requests.length = 0;
  await search.pressSequentially('R&D 50% ');
  await visitor.wait(0.3);
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
  expect([visitor.requests.filter((request) => request.includes('q=')).length, await search.inputValue()]).toEqual([
    1,
    'R&D 50% ',
  ]);
  await visitor.readAll('Mark these read (2)');
  expect(await user.unread()).toEqual(['N3']);

  await user.receive([{ title: 'late', body: 'R&D 50%' }]);
  await button(visitor.panel, 'Archive these').click();
  await texts(visitor.panel.locator('[part=result] span')).toEqual(['2 archived.']);
  await texts(titles(visitor.panel)).toEqual(['late']);
  await button(visitor.panel, 'Archived').click();
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
  await button(visitor.panel, 'Undo').click();
  await button(visitor.panel, 'Clear filters').click();
  await visitor.panel.getByText('Nothing is archived').waitFor();
  expect(await search.inputValue()).toBe('');
});

test('spaces are no search, and nor is what an input method has not finished', async () => {
  const user = await world.user([{ body: '退款' }, {}]);
  const visitor = await world.visit(user, { panel });
  const search = visitor.panel.getByRole('searchbox');
  const keyboard = await visitor.page.context().newCDPSession(visitor.page);
  await search.focus();
  await keyboard.send('Input.imeSetComposition', { text: 'tui', selectionStart: 3, selectionEnd: 3 });
  expect(await visitor.wait(1)).toBe(0);
  await keyboard.send('Input.insertText', { text: '退' });
  await visitor.wait(0.3);
  await texts(titles(visitor.panel)).toEqual(['N1']);
  await search.fill('  ');
  await search.press('Enter');
  await visitor.readAll('Mark all read (2)');
  expect(await user.unread()).toEqual([]);
});

test('an archived row leaves Undo in its place, which makes it unread again; the archive gives rows back', async () => {
  const user = await world.user([{ is_read: true }, {}, {}]);
  const visitor = await world.visit(user, { panel });
  const archive = (title: string) => button(row(visitor.panel, title), 'Archive');
  const opacity = () => archive('N2').evaluate((element) => getComputedStyle(element).opacity);
  expect(await opacity()).toBe('0');
  await archive('N2').focus();
  expect(await opacity()).toBe('1');
  await archive('N2').press('Enter');
  await texts(visitor.panel.locator('[part=item-title] [dir], [part=result] span')).toEqual([
    'N3',
    '1 archived.',
    'N1',
  ]);
  await texts(visitor.badge).toEqual(['1']);
  expect(await hasFocus(button(visitor.panel, 'Undo'))).toBe(true);
  await visitor.page.keyboard.press('Enter');
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2', 'N1']);
  expect(await user.unread()).toEqual(['N2', 'N3']);

  await archive('N1').click();
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2']);
  await button(visitor.panel, 'Archived').click();
  await texts(titles(visitor.panel)).toEqual(['N1']);
  expect(await visitor.panel.locator('[part=read-all], [part=archive-all]').count()).toBe(0);
  await visitor.page.reload();
  await button(visitor.panel, 'Move to inbox').click();
  await visitor.panel.getByText('Nothing is archived').waitFor();
  await button(visitor.panel, 'Inbox').click();
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2', 'N1']);
  expect(await user.unread()).toEqual(['N2', 'N3']);
});

test("on a touch screen a row's actions are behind one button, and a thread is archived whole", async () => {
  const user = await world.user([{}, ...Array(3).fill({ thread: 1 })]);
  const visitor = await world.visit(user, {
    panel,
    hasTouch: true,
    isMobile: true,
    viewport: { width: 360, height: 720 },
  });
  expect(await button(visitor.panel, 'Archive').count()).toBe(0);
  await button(row(visitor.panel, 'N4'), 'More actions').tap();
  await button(visitor.panel, 'Archive').tap();
  await texts(visitor.panel.locator('[part=item-title] [dir], [part=result] span')).toEqual(['3 archived.', 'N1']);
  await visitor.page.clock.resume();
  expect(await violations(visitor.page)).toEqual([]);
  await button(visitor.panel, 'Undo').tap();
  await expect.poll(user.unread).toHaveLength(4);
});

test('a row that could not be archived stays, and says so', async () => {
  const visitor = await world.visit(await world.user(1), { panel });
  await visitor.refuse(/archive$/, 500);
  await button(visitor.panel, 'Archive').click();
  await texts(visitor.panel.getByRole('alert')).toEqual(['The change could not be saved.']);
  await texts(titles(visitor.panel)).toEqual(['N1']);
});

test("while one row is being archived the others cannot be, and its Undo takes no other row's place", async () => {
  const visitor = await world.visit(await world.user(3), { panel });
  const archive = (title: string) => button(row(visitor.panel, title), 'Archive');
  const slow = await visitor.delayAnswer(/archive$/);
  await archive('N3').press('Enter');
  await archive('N1').press('Enter');
  expect.soft(await archive('N1').isDisabled()).toBe(true);
  await slow.deliver();
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
  const lines = visitor.panel.locator('[part=item-title] [dir], [part=result] span');
  expect(await lines.allInnerTexts()).toEqual(['1 archived.', 'N2', 'N1']);
  expect(await archive('N1').isDisabled()).toBe(false);
});
