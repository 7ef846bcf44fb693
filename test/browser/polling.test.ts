import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { titles, type Visitor } from './visitor.js';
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

/** Lets time pass in tabs that share a clock, with time for each poll's answers and word to the others. It counts the polls. */
async function polls(tabs: Visitor[], periods: number): Promise<number> {
  const count = () => tabs.flatMap(({ requests }) => requests).filter((request) => request.includes('summary')).length;
  const before = count();
  for (let period = 0; period < periods; period++) {
    // Those that wait for another tab are due 0.3 to 1 s after it.
    for (const seconds of [0.25, 0.75, 4]) {
      await tabs[0].page.clock.runFor(seconds * 1000);
      for (const tab of [...tabs, ...tabs]) await tab.settled();
    }
  }
  return count() - before;
}

test('three tabs poll as one, all see an arrival, and go on when one has closed', async () => {
  const user = await world.user(1);
  const first = await world.visit(user, { panel, host: every5 });
  const tabs = [first, await first.inAnotherTab(), await first.inAnotherTab()];
  expect(await polls(tabs, 4)).toBeOneOf([3, 4, 5, 6]);
  await tabs.pop().page.close();
  await user.receive(1);
  await polls(tabs, 2);
  for (const tab of tabs) await texts(titles(tab.panel)).toEqual(['N2', 'N1']);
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
