import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { SEVERITIES } from '../../shared/contract/constants.js';
import { texts, violations } from './browser.js';
import { refundRef, row, titles } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const style = (locator: Locator, name: string) =>
  locator.evaluateAll((all, name) => all.map((element) => getComputedStyle(element).getPropertyValue(name)), name);

test("users' text stays text", async () => {
  const text = `O'Brien & <b>Co</b> {{x}} $& ? <img src=x onerror=alert(1)>`;
  const visitor = await world.visit(await world.user([{ title: text, body: text }]), { panel });
  await texts(titles(visitor.panel)).toEqual([text]);
  await texts(visitor.panel.locator('[part=item-body]')).toEqual([text]);
  expect(await visitor.panel.locator('b, img').count()).toBe(0);
});

test("times are relative and move on, and exact on demand, in the page's language", async () => {
  const user = await world.user([{ created_at: '2020-03-04T05:06:07Z' }, {}]);
  const visitor = await world.visit(user, { panel });
  const times = visitor.panel.locator('time');
  await texts(times.first()).toEqual(['just now']);
  await visitor.page.clock.fastForward('02:30');
  await texts(times.first()).toEqual(['2 minutes ago']);
  await visitor.page.evaluate(`document.documentElement.lang = 'zh-Hans'`);
  await texts(times.first()).toEqual(['2分钟前']);
  expect(await times.last().getAttribute('title')).toBe('2020年3月4日 13:06:07');
  await visitor.panel.getByText('N1').click();
  await texts(times.last()).toEqual(['2020年3月4日 13:06:07']);
});

test('only errors and critical ones have the warning colour, and a host can theme it', async () => {
  const visitor = await world.visit(await world.user(SEVERITIES.map((severity) => ({ severity }))), { panel });
  await visitor.page.evaluate(`document.styleSheets[0].insertRule(
    'belfry-center { --belfry-danger: rgb(200, 0, 0); --belfry-muted: rgb(90, 90, 90); &::part(item-title) { font-size: 21px } }')`);
  const [warning, neutral] = ['rgb(200, 0, 0)', 'rgb(90, 90, 90)'];
  expect(await style(visitor.panel.locator('[part=item-icon]'), 'color')).toEqual([warning, warning, neutral, neutral]);
  expect(await style(titles(visitor.panel).first(), 'font-size')).toEqual(['21px']);

  const background = () => style(visitor.panel, 'background-color');
  const light = await background();
  await visitor.page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toEqual(light);
  await visitor.page.evaluate(`document.querySelector('belfry-center').theme = 'light'`);
  expect(await background()).toEqual(light);
});

test.each([
  { lang: 'zh-CN', colorScheme: 'light', width: 1280 },
  { lang: 'en', colorScheme: 'dark', width: 360 },
] as const)('fits $width px and passes axe, in $lang and $colorScheme', async ({ width, ...options }) => {
  const user = await world.user([
    ...['approval', 'expiry', 'sync'].flatMap((category) => Array(100).fill({ category })),
    ...SEVERITIES.map((severity) => ({ severity, is_read: severity === 'info' })),
    { title: 'W'.repeat(200), body: 'x'.repeat(500), ref_type: 'refund_detail', ref_id: '1' },
  ]);
  const visitor = await world.visit(user, {
    ...options,
    panel,
    host: { brokenRouter: true },
    viewport: { width, height: 720 },
  });
  const { page, drawer } = visitor;
  const overflowing = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).length);
  await page.clock.resume();
  expect(await violations(page)).toEqual([]);
  await visitor.bell.click();
  await drawer.getByRole('listitem').first().click();
  await drawer.locator('[part=notice] button').waitFor();
  expect(await violations(page)).toEqual([]);
  expect(await overflowing('html, [part=panel], [part=header], [part=tabs], .scroll, li')).toBe(0);
});

test('has loading, error and empty states, which pass axe too', async () => {
  const before = ({ page }) => page.route(/notifications/, () => undefined);
  const visitor = await world.visit(await world.user(), { panel, before });
  const { page } = visitor;
  await visitor.panel.locator('[part=loading]').waitFor();
  await texts(visitor.panel.getByRole('status').first()).toEqual(['Loading…']);

  // A server that never answers is a failure after 10 s.
  await visitor.wait(10);
  await visitor.panel.getByRole('alert').getByText('Notifications could not be loaded').waitFor();
  await page.clock.resume();
  expect(await violations(page)).toEqual([]);

  await visitor.panel.getByRole('button', { name: 'Try again' }).click();
  await visitor.panel.locator('[part=loading]').waitFor();
  expect(await violations(page)).toEqual([]);

  await page.unrouteAll();
  await visitor.bell.click();
  await visitor.drawer.getByText('No notifications yet').waitFor();
  await visitor.panel.getByText('No notifications yet').waitFor();
  expect(await violations(page)).toEqual([]);
});

test.each(['drawer', 'panel'] as const)('a very long body is clamped in the %s until it is opened', async (where) => {
  const visitor = await world.visit(await world.user([{ body: 'A line.\n'.repeat(200) }]), { panel });
  if (where === 'drawer') await visitor.bell.click();
  const height = async () => (await visitor[where].locator('[part=item-body]').boundingBox())?.height;
  expect(await height()).toBeLessThan(70);
  await visitor[where].getByText('N1').click();
  await expect.poll(height).toBeGreaterThan(4000);
});

test('a row that is only a title has no line for a body', async () => {
  const visitor = await world.visit(await world.user([{ body: '' }]), { panel });
  const title = await visitor.panel.locator('[part=item-title]').boundingBox();
  const meta = await visitor.panel.locator('[part=item-meta]').boundingBox();
  expect(meta.y - title.y - title.height).toBeCloseTo(6);
  expect(await visitor.panel.locator('[part=item-body]').count()).toBe(0);
  await visitor.page.clock.resume();
  expect(await violations(visitor.page)).toEqual([]);
});

const phone = { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: true };

test.each(['drawer', 'panel'] as const)(
  'on a phone, the button for arrivals covers no title of the %s, and moves none',
  async (where) => {
    const user = await world.user([{}, { thread: 1 }, { thread: 1 }]);
    const visitor = await world.visit(user, { panel, ...phone });
    if (where === 'drawer') await visitor.bell.click();
    await visitor[where].locator('[part=thread-toggle]').click();
    await visitor.settled();
    const title = await titles(visitor[where]).first().boundingBox();
    await user.receive(1);
    await visitor.poll();
    const button = await visitor[where].locator('[part=new]').boundingBox();
    expect(button.y + button.height).toBeLessThanOrEqual(title.y);
    expect(await titles(visitor[where]).first().boundingBox()).toEqual(title);
  },
);

test('on a phone, a filter shows the whole of its choice', async () => {
  const visitor = await world.visit(await world.user(1), { panel, ...phone });
  await visitor.choose('Type', 'Refund request rejected');
  const spareWidth = await visitor.panel.getByLabel('Type').evaluate((select: HTMLSelectElement) => {
    const { font, paddingLeft, paddingRight } = getComputedStyle(select);
    const pen = Object.assign(document.createElement('canvas').getContext('2d'), { font });
    const room = select.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
    return room - pen.measureText(select.selectedOptions[0].text).width;
  });
  expect(spareWidth).toBeGreaterThanOrEqual(0);
});

test('thousands have a separator', async () => {
  const visitor = await world.visit(await world.user(2000), { panel });
  await texts(visitor.panel.locator('[part=count], [part=read-all], .total')).toEqual([
    '2,000 unread',
    'Mark all read (2,000)',
    '2,000 in total',
  ]);
  await visitor.page.evaluate(`document.querySelector('${panel}').query = { page_size: 1 }`);
  await texts(visitor.panel.locator('[part=pager] b')).toEqual(['/ 2,000']);
});

test.each(['drawer', 'panel'] as const)(
  'a cut-off body is read in place in the %s, without opening its link',
  async (where) => {
    const user = await world.user([{}, { body: 'Many words. '.repeat(16), ...refundRef(7) }]);
    const visitor = await world.visit(user, { panel });
    if (where === 'drawer') await visitor.bell.click();
    else {
      expect(await visitor.panel.locator('[part=show-more]').count()).toBe(0);
      await visitor.page.setViewportSize(phone.viewport);
    }
    const body = row(visitor[where], 'N2').locator('[part=item-body]');
    const isCut = () => body.evaluate((text) => text.scrollHeight > text.clientHeight);
    const button = visitor[where].locator('[part=show-more]');
    await texts(button).toEqual(['Show more']);
    await button.click();
    await texts(button).toEqual(['Show less']);
    expect([await isCut(), await visitor.visited(), await user.unread()]).toEqual([false, [], ['N1', 'N2']]);
    await button.press('Enter');
    await texts(button).toEqual(['Show more']);
    expect(await isCut()).toBe(true);
  },
);
