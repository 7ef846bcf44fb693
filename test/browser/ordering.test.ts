import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { titles, unreadRows } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';

test('a slow count that lands after everything was read leaves the bell at 0', async () => {
  const visitor = await world.visit(await world.user(5), { panel });
  const count = await visitor.delayAnswer(/notifications\?/);
  await visitor.wait(30);
  await count.answered;
  await visitor.panel.getByRole('button', { name: 'Mark all read' }).click();
  await texts(visitor.badge).toEqual([]);
  await expect.poll(() => visitor.page.evaluate('host.inFlight')).toBe(1);
  await count.deliver();
  await visitor.settled();
  expect(await visitor.badge.count()).toBe(0);
});

test("a slow list that lands after the next filter's is dropped", async () => {
  const visitor = await world.visit(await world.user([{ category: 'sync' }, { category: 'expiry' }]), { panel });
  const list = await visitor.delayAnswer(/category=sync/);
  await visitor.panel.getByLabel('Category').selectOption('Sync');
  await list.answered;
  await visitor.panel.getByLabel('Category').selectOption('Expiry');
  await texts(titles(visitor.panel)).toEqual(['N2']);
  await list.deliver();
  await visitor.settled();
  expect(await titles(visitor.panel).allTextContents()).toEqual(['N2']);
});

test('a poll during a slow read does not show it as unread again', async () => {
  const visitor = await world.visit(await world.user(1), { panel });
  await visitor.wait(29);
  await visitor.page.route(/\/read$/, () => undefined);
  await visitor.panel.getByText('N1').click();
  expect(await visitor.wait(2)).toBe(0);
  expect([await visitor.badge.count(), await unreadRows(visitor.panel).count()]).toEqual([0, 0]);
});

test("after a sign-out and a sign-in, nothing of the first user's shows, not even from a late answer", async () => {
  const second = await world.user([{ title: 'second' }]);
  const visitor = await world.visit(await world.user(3), { panel });
  const late = [await visitor.delayAnswer(/unread-summary/), await visitor.delayAnswer(/notifications\?/)];
  await visitor.wait(30);
  await Promise.all(late.map(({ answered }) => answered));
  await visitor.page.evaluate('host.token = null; host.inbox.reset()');
  expect([await visitor.badge.count(), await titles(visitor.panel).count()]).toEqual([0, 0]);

  await visitor.setHost({ token: second.token });
  await visitor.page.evaluate('host.inbox.reset()');
  await texts(titles(visitor.panel)).toEqual(['second']);
  for (const { deliver } of late) await deliver();
  await visitor.settled();
  expect([await visitor.badge.textContent(), await titles(visitor.panel).allTextContents()]).toEqual(['1', ['second']]);
});

test('a change of user that the host does not announce is noticed, even while the server is unavailable', async () => {
  const second = await world.user([{ title: 'second' }]);
  const visitor = await world.visit(await world.user(3), { panel });
  await visitor.setHost({ token: second.token });
  await visitor.cut(/notifications/);
  await visitor.wait(30);
  await visitor.panel.getByText('Notifications could not be loaded').waitFor();
  expect([await visitor.badge.count(), await titles(visitor.panel).count()]).toEqual([0, 0]);
});

test.each(['token', 'renewedToken'])(
  "read-all on one user's list never reaches the user of a new %s",
  async (which) => {
    const second = await world.user([{ title: 'second' }]);
    const visitor = await world.visit(await world.user(3), { panel });
    await visitor.setHost({ [which]: second.token });
    const refusal = { status: 401, json: {}, headers: { 'access-control-allow-origin': '*' } };
    if (which === 'renewedToken') await visitor.page.route(/read-all/, (route) => route.fulfill(refusal), { times: 1 });
    await visitor.panel.getByRole('button', { name: 'Mark all read' }).click();
    await texts(titles(visitor.panel)).toEqual(['second']);
    expect(await second.unread()).toEqual(['second']);
  },
);

test('a 401 asks the host for a new token once, however many requests got it', async () => {
  const user = await world.user(2);
  const refused = `${user.token.slice(0, -8)}AAAAAAAA`;
  const visitor = await world.visit(user, { panel, host: { token: refused, renewedToken: user.token } });
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
  expect(await visitor.page.evaluate('host.renewals')).toBe(1);

  await visitor.setHost({ token: refused, renewedToken: refused });
  await visitor.wait(30);
  await expect.poll(() => visitor.page.evaluate('host.inbox.getState().error?.status')).toBe(401);
  expect(await visitor.page.evaluate('host.renewals')).toBe(2);
  await texts(visitor.badge).toEqual(['2']);
});
