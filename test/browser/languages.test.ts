import { expect, test } from 'vitest';
import { ROOT } from '../support/run.js';
import { hasFocus, texts } from './browser.js';
import { row, titles } from './visitor.js';
import { World } from './world.js';

const world = new World({ env: { CATALOG: `${ROOT}/test/browser/team-catalog.js` } });
const panel = 'belfry-center';
const comment = { category: 'comment', type: 'comment.added' };

test("tabs, filters and icons are the server's categories, and a dropped category's rows still show", async () => {
  const user = await world.user([{ category: 'dropped' }, { category: 'invoice' }, { category: 'payment' }, comment]);
  const visitor = await world.visit(user, { panel });
  await texts(visitor.panel.getByLabel('Category').locator('option')).toEqual([
    'All',
    'Comments',
    'Invoices',
    'Payments',
  ]);
  await texts(visitor.panel.getByLabel('Type').locator('option')).toEqual(['All', 'New comment']);
  await texts(visitor.panel.locator('.category')).toEqual(['Comments', 'Payments', 'Invoices']);
  const iconOf = (title: string) => row(visitor.panel, title).locator('[part=item-icon] path').getAttribute('d');
  const bell = await visitor.bell.locator('path').getAttribute('d');
  expect([await iconOf('N1'), await iconOf('N2')]).toEqual([bell, bell]);
  expect(await iconOf('N4')).not.toBe(bell);
  expect(await visitor.panel.locator('[part=settings]').count()).toBe(0);

  await visitor.bell.click();
  await texts(visitor.drawer.getByRole('tab')).toEqual(['All', 'Comments 1', 'Billing 2']);
  await visitor.drawer.getByRole('tab', { name: 'Billing' }).click();
  await texts(titles(visitor.drawer)).toEqual(['N3', 'N2']);
});

test('another language has its labels from the server, its times from Intl, and its words from `messages`', async () => {
  const user = await world.user([{ ...comment, created_at: '2020-03-04T05:06:07Z' }, comment]);
  const visitor = await world.visit(user, { panel, lang: 'de_DE' });
  await visitor.page.evaluate(`void (document.querySelector('${panel}').messages = {
    title: 'Mitteilungen', readAll: (count) => 'Alle ' + count + ' gelesen' })`);
  await texts(visitor.panel.locator('[part=heading], [part=count], [part=read-all]')).toEqual([
    'Mitteilungen',
    '2 unread',
    'Alle 2 gelesen',
  ]);
  await texts(visitor.panel.locator('.category')).toEqual(['Kommentare', 'Kommentare']);
  await texts(visitor.panel.locator('time')).toEqual(['jetzt', expect.stringMatching(/^vor \d+ Jahren$/)]);
  expect(await visitor.panel.locator('time').last().getAttribute('title')).toBe('04.03.2020, 13:06:07');

  // Each element has its own language, and what is no language tag at all is read as English.
  await visitor.page.evaluate(`document.querySelector('belfry-bell').locale = '??'`);
  await visitor.bell.click();
  await texts(visitor.drawer.getByRole('tab')).toEqual(['All', 'Comments 2', 'Billing']);
  await texts(visitor.panel.locator('.category')).toEqual(['Kommentare', 'Kommentare']);
});

test('a language tag is read as the templates read it', async () => {
  const visitor = await world.visit(await world.user([comment]), { panel });
  for (const [tag, lang, heading, category] of [
    ['de_DE.UTF-8', 'de-DE', 'Notifications', 'Kommentare'],
    ['zh-HK', 'zh-HK', '通知', 'Comments'],
    ['no', 'no', 'Notifications', 'Comments'],
    ['zh-Hant', 'zh-Hant', '通知', 'Comments'],
    ['English', 'en', 'Notifications', 'Comments'],
    ['yue', 'yue', '通知', 'Comments'],
  ]) {
    await visitor.page.evaluate(`document.documentElement.lang = '${tag}'`);
    await expect.poll(() => visitor.panel.getAttribute('lang')).toBe(lang);
    await texts(visitor.panel.locator('[part=heading], .category')).toEqual([heading, category]);
  }
});

test('a right-to-left page is the mirror image of a left-to-right one, and so are the arrow keys', async () => {
  const user = await world.user([...Array(20).fill(comment), { ...comment, thread: 1 }, { ...comment, thread: 1 }]);
  const width = 1000;
  const distances = async (dir: 'ltr' | 'rtl') => {
    const visitor = await world.visit(user, { panel, dir, viewport: { width, height: 700 } });
    await visitor.panel.locator('[part=thread-toggle]').click();
    await visitor.bell.click();
    await texts(visitor.drawer.getByRole('tab')).toHaveLength(3);
    await visitor.settled();
    const boxes = await visitor.page
      .locator('[part], .filter svg')
      .evaluateAll((all) =>
        all.filter((element) => element.checkVisibility()).map((element) => element.getBoundingClientRect().toJSON()),
      );
    await visitor.page.keyboard.press(dir === 'rtl' ? 'ArrowLeft' : 'ArrowRight');
    expect(await hasFocus(visitor.drawer.getByRole('tab', { name: 'Comments' }))).toBe(true);
    return boxes.map(({ left, right }) => (dir === 'rtl' ? width - right : left));
  };
  const fromLeft = await distances('ltr');
  expect(fromLeft.length).toBeGreaterThan(100);
  expect(await distances('rtl')).toEqual(fromLeft.map((distance) => expect.closeTo(distance, -0.5)));
});

test('right-to-left text runs that way in a left-to-right page', async () => {
  const visitor = await world.visit(await world.user([{ ...comment, title: 'تعليق جديد!', body: 'שלום עולם.' }]), {
    panel,
  });
  const text = visitor.panel.locator('[part=item-title] [dir], [part=item-body]');
  expect(await text.evaluateAll((all) => all.map((element) => getComputedStyle(element).direction))).toEqual([
    'rtl',
    'rtl',
  ]);
});
