import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { refundRef, titles, type Visitor } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const every5 = { options: { pollSeconds: 5 } };

test('`pollSeconds` sets the pace, `pollWhenHidden` keeps it, and a slow answer is waited for', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user, { host: { options: { pollSeconds: 2, pollWhenHidden: true } } });
  await visitor.setVisibility('hidden');
  await visitor.settled();
  await user.receive(1);
  const slow = await visitor.delayAnswer(/unread-count/);
  expect([await visitor.wait(1.9), await visitor.wait(0.1), await visitor.wait(5)]).toEqual([0, 1, 0]);
  await slow.deliver();
  await texts(visitor.badge).toEqual(['2']);
});

/** Waits for the tabs' answers, and until each has heard what the others said of them. Messages keep their order. */
async function settleAll(tabs: Visitor[]): Promise<void> {
  for (const tab of tabs) await tab.settled();
  for (const { page } of tabs) {
    await page.evaluate(`host.last ??= new BroadcastChannel('last');
      void (host.hasHeard = new Promise((resolve, _, left = ${tabs.length - 1}) => (host.last.onmessage = () => --left || resolve())))`);
  }
  for (const { page } of tabs) await page.evaluate('host.last.postMessage(null)');
  for (const { page } of tabs) await page.evaluate('host.hasHeard');
}

/** Lets periods of 5 s pass in tabs that share a clock, and returns what counts the requests that they made. */
async function pass(tabs: Visitor[], periods: number): Promise<(url: RegExp) => number> {
  await settleAll(tabs);
  for (const { page } of tabs) await page.evaluate('host.fetched = []');
  for (let period = 0; period < periods; period++) {
    // Those that wait for another tab are due 0.3 to 1 s after it.
    for (const seconds of [0.25, 0.75, 4]) {
      await tabs[0].page.clock.runFor(seconds * 1000);
      await settleAll(tabs);
    }
  }
  const urls = (await Promise.all(tabs.map(({ page }) => page.evaluate<string[]>('host.fetched')))).flat();
  return (url) => urls.filter((fetched) => url.test(fetched)).length;
}

test('three tabs poll as one, all see an arrival, and go on when one has closed', async () => {
  const user = await world.user(1);
  const first = await world.visit(user, { panel, host: every5 });
  const tabs = [first, await first.inAnotherTab(), await first.inAnotherTab()];
  expect((await pass(tabs, 3))(/summary/)).toBe(3);
  await tabs.pop().page.close();
  await user.receive(1);
  await pass(tabs, 2);
  for (const tab of tabs) await texts(titles(tab.panel)).toEqual(['N2', 'N1']);
});

test("tabs that watch different targets share the badge's poll, also with one that has a list open", async () => {
  const user = await world.user(1);
  const first = await world.visit(user, { host: { options: { pollSeconds: 5, pollWhenHidden: true } } });
  const tabs = [first, await first.inAnotherTab(), await first.inAnotherTab()];
  for (const [id, { page }] of tabs.entries()) {
    await page.evaluate(
      `void host.inbox.watchTargets('refund_detail', [${id}]).subscribe((dots) => (host.dots = dots))`,
    );
    await settleAll(tabs);
  }
  const withBells = await pass(tabs, 2);
  expect([withBells(/unread-count$/), withBells(/ref_id=/)]).toEqual([2, 6]);

  // A hidden tab's own targets can wait until the count changes.
  await tabs[2].setVisibility('hidden');
  await settleAll(tabs);
  await first.bell.click();
  await texts(titles(first.drawer)).toEqual(['N1']);
  const withList = await pass(tabs, 2);
  expect([withList(/unread-count$/), withList(/notifications\?/), withList(/ref_id=/)]).toEqual([0, 2, 4]);

  await user.receive([refundRef(2)]);
  await pass(tabs, 2);
  for (const tab of tabs) await texts(tab.badge).toEqual(['2']);
  expect(await tabs[2].page.evaluate('host.dots')).toEqual({ 2: 1 });
});

test('a tab that leaves its polls to another still notices that its own user has changed', async () => {
  const second = await world.user(2);
  const first = await world.visit(await world.user(1), { host: every5 });
  const tabs = [first, await first.inAnotherTab()];
  await pass(tabs, 1);
  await first.setHost({ token: second.token });
  await pass(tabs, 1);
  await texts(first.badge).toEqual(['2']);
});

test("a tab does not rely on another user's, even if the numbers are equal", async () => {
  const second = await world.user();
  const first = await world.visit(await world.user(), { host: every5 });
  await first.page.context().addInitScript(`host.token = '${second.token}'`);
  const other = await first.inAnotherTab();
  await first.page.evaluate('host.inbox.refresh()');
  await second.receive(1);
  await other.settled();
  expect(await other.wait(5)).toBe(1);
  await texts(other.badge).toEqual(['1']);
});
