import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { refundRef, row, titles, type Visitor } from './visitor.js';
import { World } from './world.js';

const world = new World();

/** A double click whose second half comes only after what the first has set off. */
async function doubleClick({ page }: Visitor, target: Locator, between: () => Promise<unknown>) {
  await target.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

async function centerOf(locator: Locator): Promise<[x: number, y: number]> {
  const { x, y, width, height } = (await locator.boundingBox()) ?? expect.unreachable();
  return [x + width / 2, y + height / 2];
}

test.each(['click', 'tap'])('a double %s on the bell does not press the read-all that comes under it', async (how) => {
  const user = await world.user(3);
  const visitor = await world.visit(user, { viewport: { width: 1280, height: 720 }, hasTouch: true });
  const spot = await centerOf(visitor.bell);
  const readAll = visitor.drawer.getByRole('button', { name: 'Mark all read (3)' });
  const opened = async () => {
    await readAll.waitFor();
    // Wherever fonts put the button, it is moved under the pointer.
    const [x] = await centerOf(readAll);
    await readAll.evaluate((button, by) => button.style.setProperty('translate', `${by}px`), spot[0] - x);
  };
  if (how === 'click') await doubleClick(visitor, visitor.bell, opened);
  else {
    await visitor.page.touchscreen.tap(...spot);
    await opened();
    await visitor.page.touchscreen.tap(...spot);
  }
  await visitor.settled();
  expect([await user.unread(), await visitor.drawer.isVisible()]).toEqual([['N1', 'N2', 'N3'], true]);

  await visitor.wait(1);
  await visitor.page.mouse.click(...spot);
  await expect.poll(user.unread).toEqual([]);
});

test('a double click on Next page opens no row', async () => {
  const user = await world.user(60);
  const visitor = await world.visit(user, { panel: 'belfry-center' });
  await doubleClick(visitor, visitor.panel.getByLabel('Next page'), async () => {
    await texts(titles(visitor.panel).first()).toEqual(['N40']);
    await expect.poll(() => visitor.page.evaluate('scrollY')).toBe(0);
  });
  await visitor.settled();
  expect(await user.unread()).toHaveLength(60);
  await texts(titles(visitor.panel).first()).toEqual(['N40']);
});

test("a double click on a row presses nothing on the router's next page", async () => {
  const visitor = await world.visit(await world.user([refundRef(7)]), { app: 'vue' });
  const payOut = visitor.page.getByRole('button', { name: 'Pay out' });
  await doubleClick(visitor, row(visitor.panel, 'N1'), () => payOut.waitFor());
  expect(await visitor.page.evaluate('host.payouts')).toBe(0);
  await payOut.dblclick();
  expect(await visitor.page.evaluate('host.payouts')).toBe(2);
});

test('with no router, the next document is loaded only once the second click is over', async () => {
  const visitor = await world.visit(await world.user([refundRef(7)]), { app: 'plain', panel: 'belfry-center' });
  await doubleClick(visitor, row(visitor.panel, 'N1'), async () => {
    await expect.poll(() => visitor.requests.some((request) => request.endsWith('/target'))).toBe(true);
    await visitor.settled();
  });
  expect(await visitor.panel.isVisible()).toBe(true);
  await visitor.page.clock.resume();
  await visitor.page.waitForURL('**/refunds/7');
  expect(await visitor.page.evaluate('host.payouts')).toBe(0);
});
