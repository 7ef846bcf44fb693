import { expect, test } from 'vitest';
import { hasFocus, texts } from './browser.js';
import { bundle } from './bundled-app.js';
import { refundRef, row, titles, type Visitor } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const listen = async (visitor: Visitor) => {
  await visitor.page.evaluate(`host.batches = [];
    void (host.stop = host.inbox.onArrive((items) => host.batches.push(items.map(({ title }) => title))))`);
  await visitor.settled();
};

test('`onArrive` hears each batch of new unread rows once, and nothing else', async () => {
  const user = await world.user([{}, { is_read: true }]);
  const visitor = await world.visit(user, { panel });
  await listen(visitor);
  await visitor.panel.getByRole('button', { name: 'Mark as unread' }).click();
  await user.receive([{ title: 'muted', is_read: true }]);
  await visitor.poll();
  // One is older than the rest, and the count stays the same.
  await user.receive([{ title: 'late', created_at: '2020-01-01T00:00:00Z' }, { title: 'new' }]);
  await Promise.all(['N1', 'N2'].map(user.withdraw));
  await visitor.poll();
  await visitor.poll();
  expect(await visitor.page.evaluate('host.batches')).toEqual([['new', 'late']]);

  await visitor.setHost({ token: (await world.user(2)).token });
  await visitor.poll();
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
  expect(await visitor.page.evaluate('host.batches.length')).toBe(1);
});

test('a hidden tab hears on its return the newest 50 of a flood in one thread, and none of them again', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user, { panel });
  const heard = () => visitor.page.evaluate('host.batches.map((titles) => [titles.length, titles[0]])');
  await listen(visitor);
  await visitor.setVisibility('hidden');
  await user.receive(Array(60).fill({ thread: 1 }));
  await visitor.poll();
  expect(await heard()).toEqual([]);
  await visitor.setVisibility('visible');
  await expect.poll(heard).toEqual([[50, 'N61']]);
  await visitor.readAll('Mark all read (61)');
  await visitor.panel.getByRole('button', { name: 'Undo' }).click();
  await texts(visitor.badge).toEqual(['61']);
  await user.receive(1);
  await visitor.poll();
  await expect.poll(heard).toEqual([
    [50, 'N61'],
    [1, 'N62'],
  ]);
});

test('each wave of a flood is one call, and a row that is committed late, below 50 others, is heard too', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user);
  await listen(visitor);
  for (const wave of [60, 51, [{ title: 'late', created_at: '2020-01-01T00:00:00Z' }], 0]) {
    await user.receive(wave);
    await visitor.poll();
  }
  const newest50 = (top: number) => Array.from({ length: 50 }, (_, index) => `N${top - index}`);
  expect(await visitor.page.evaluate('host.batches')).toEqual([newest50(61), newest50(112), ['late']]);
  await texts(visitor.badge).toEqual(['99+']);
});

test('a listener that replaces another misses nothing, and the old one hears no more', async () => {
  const user = await world.user();
  const visitor = await world.visit(user);
  await listen(visitor);
  await user.receive(1);
  await visitor.page.evaluate('host.stop(); void host.inbox.onArrive((items) => (host.heard = items.length))');
  await visitor.poll();
  expect(await visitor.page.evaluate('[host.heard, host.batches]')).toEqual([1, []]);
});

test('the tenant holds the badge, the lists, read-all and arrivals, and reaches `routes`', async () => {
  const user = await world.user([{}, { tenant: '1', ...refundRef(7) }, { tenant: '2' }, { tenant: '2' }]);
  const visitor = await world.visit(user, { panel, host: { options: { tenant: 1 } } });
  await listen(visitor);
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
  await visitor.bell.click();
  await texts(visitor.drawer.getByRole('tab').nth(1)).toEqual(['Approval 2']);
  await visitor.drawer.getByText('N2').click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7?org=1']);
  await visitor.readAll('Mark all read (1)');
  expect(await user.unread()).toEqual(['N3', 'N4']);

  const late = await visitor.delayAnswer(/notifications\?.*threaded/);
  await user.receive([{ tenant: '2' }]);
  await visitor.wait(30);
  await late.answered;
  await visitor.page.evaluate(`host.inbox.setTenant('2')`);
  await texts(titles(visitor.panel)).toEqual(['N5', 'N4', 'N3', 'N1']);
  await late.deliver();
  await visitor.settled();
  await texts(visitor.page.locator('[part=badge], [part=undo]')).toEqual(['3']);
  expect([await titles(visitor.panel).count(), await visitor.page.evaluate('host.batches')]).toEqual([4, []]);
  await expect(visitor.page.evaluate(`host.inbox.setTenant('')`)).rejects.toThrow('tenant must be an id');
});

test('`watchTargets` counts for any number of records, and `markTargetRead` clears one in the tenant', async () => {
  const user = await world.user([refundRef(1), refundRef(150), refundRef(150), { ...refundRef(150), tenant: '2' }]);
  const visitor = await world.visit(user, { host: { options: { tenant: '1' } } });
  const { page } = visitor;
  await page.evaluate(`host.dots = host.inbox.watchTargets('refund_detail', Array.from({ length: 150 }, (_, i) => i + 1));
    void host.dots.subscribe(() => undefined)`);
  const dots = () => page.evaluate('[1, 2, 150].map((id) => host.dots.getState()[id])');
  await expect.poll(dots).toEqual([1, 0, 2]);
  expect(await page.evaluate(`host.inbox.markTargetRead('refund_detail', 150)`)).toBe(true);
  await expect.poll(dots).toEqual([1, 0, 0]);
  await texts(visitor.badge).toEqual(['1']);
  for (const id of ['undefined', `''`, `'1,150'`]) {
    await expect(page.evaluate(`host.inbox.markTargetRead('refund_detail', ${id})`)).rejects.toThrow(
      'is not the type or id',
    );
  }
  expect(await user.unread()).toEqual(['N1', 'N4']);
  await user.receive([refundRef(2)]);
  await visitor.poll();
  expect(await dots()).toEqual([1, 1, 0]);
});

test.each([
  ['belfry-bell', 'drawer', undefined],
  [panel, 'panel', panel],
  ['belfry-list', 'panel', 'belfry-list'],
] as const)("`renderItem` puts the host's nodes into %s, where a poll leaves them be", async (tag, where, panel) => {
  const user = await world.user([{}, { details: { name: '<b>' }, ...refundRef(7) }]);
  const visitor = await world.visit(user, { panel });
  const { page } = visitor;
  await page.evaluate(`document.styleSheets[0].insertRule('.approve { width: 123px }');
    void (document.querySelector('${tag}').renderItem = ({ details: { name } }) => ({
      leading: name,
      actions: Object.assign(document.createElement('button'), { className: 'approve', textContent: 'Approve', onclick: () => host.payouts++ }),
    }))`);
  if (where === 'drawer') await visitor.bell.click();
  const approve = page.getByRole('button', { name: 'Approve' });
  await approve.click();
  await visitor.poll();
  expect([await hasFocus(approve), await page.evaluate('host.payouts'), await user.unread()]).toEqual([
    true,
    1,
    ['N1', 'N2'],
  ]);
  const [box, rowBox] = [await approve.boundingBox(), await row(visitor[where], 'N2').boundingBox()];
  expect([box.width, box.y > rowBox.y && box.y < rowBox.y + rowBox.height]).toEqual([123, true]);
  expect(await page.getByText('<b>').isVisible()).toBe(true);
  // For the row without `details` it throws, and that row keeps its icon.
  expect(await visitor[where].locator('[part=item-icon]').count()).toBe(1);
});

test('an answer that comes after its listener or watcher has gone is not kept for the next user', async () => {
  const [first, second] = [await world.user([refundRef(1)]), await world.user()];
  const visitor = await world.visit(first);
  const { page } = visitor;
  const late = [await visitor.delayAnswer(/is_read=false/), await visitor.delayAnswer(/unread-counts/)];
  await page.evaluate(`host.dots = host.inbox.watchTargets('refund_detail', [1]);
    void (host.stops = [host.dots.subscribe(() => undefined), host.inbox.onArrive(() => undefined)])`);
  await Promise.all(late.map(({ answered }) => answered));
  await page.evaluate('host.stops.forEach((stop) => stop())');
  await visitor.wait(0.1);
  for (const { deliver } of late) await deliver();
  await visitor.settled();

  await second.receive(1);
  await page.evaluate(`host.token = '${second.token}'; host.inbox.reset()`);
  await listen(visitor);
  await texts(visitor.badge).toEqual(['1']);
  expect(await page.evaluate('[host.dots.getState(), host.batches]')).toEqual([{ 1: 0 }, []]);
});

test('`belfry/inbox/core` counts and hears arrivals in a worker, which has no DOM', async () => {
  const user = await world.user(1);
  const { page } = await world.visit(user, { realTime: true });
  const script = await bundle(
    `import { createInbox } from 'belfry/inbox/core';
    const inbox = createInbox({ baseUrl: '${world.stack.apiUrl}', family: 'admin', getToken: () => '${user.token}' });
    inbox.onArrive((items) => (self.heard = items.map(({ title }) => title)));
    self.refresh = () => inbox.refresh().then(() => [inbox.getState().count, self.heard]);`,
    {},
  );
  await page.goto(world.serve('/worker', '<!doctype html>'));
  const [worker] = await Promise.all([
    page.waitForEvent('worker'),
    page.evaluate(
      (script) => void Object.assign(window, { worker: new Worker(URL.createObjectURL(new Blob([script]))) }),
      script,
    ),
  ]);
  await expect.poll(() => worker.evaluate('self.refresh?.()')).toEqual([1, undefined]);
  await user.receive(1);
  expect(await worker.evaluate('self.refresh()')).toEqual([2, ['N2']]);
});
