import { connect, type NatsConnection } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { answerAccess } from '../../shared/producer/index.js';
import { hasFocus, texts } from './browser.js';
import { titles, unreadRows } from './visitor.js';
import { World } from './world.js';

const world = new World();
const refund = (ref_id: string) => ({ ref_type: 'refund_detail', ref_id });
const notice = '[part=notice]';
let nats: NatsConnection;
let ownerIsDown = false;

beforeAll(async () => {
  nats = await connect({ servers: world.stack.nats.url });
  const decide = ({ target_id }: { target_id: string | null }) => {
    if (ownerIsDown) throw new Error('down');
    return target_id !== 'deleted';
  };
  answerAccess(nats, 'refund_detail', decide, { onError: () => undefined });
  answerAccess(nats, 'card_detail', decide);
  await nats.flush();
  // query-api is ready before it has reached NATS.
  const user = await world.user([{ id: '1', ...refund('1') }]);
  const ask = { headers: { authorization: `Bearer ${user.token}` } };
  const url = `${world.stack.apiUrl}/api/admin/notifications/1/target`;
  await vi.waitUntil(async () => (await fetch(url, ask)).ok, 45_000);
});
afterAll(() => nats.close());

test('a click shows it as read at once, then marks it, then asks for the target, then navigates', async () => {
  const visitor = await world.visit(await world.user([{ id: '9007199254740991001', ...refund('42') }]));
  await visitor.bell.click();
  await texts(titles(visitor.drawer)).toEqual(['N1']);
  const read = await visitor.delayAnswer(/\/read$/);
  await visitor.drawer.getByText('Some text.').click();
  await texts(visitor.badge).toEqual([]);
  expect(await unreadRows(visitor.drawer).count()).toBe(0);
  await read.answered;
  const aboutIt = () => visitor.requests.filter((request) => request.includes('9007199254740991001'));
  expect(aboutIt()).toEqual(['PUT /9007199254740991001/read']);

  await read.deliver();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/42']);
  expect(aboutIt()).toEqual(['PUT /9007199254740991001/read', 'GET /9007199254740991001/target']);
  await visitor.drawer.waitFor({ state: 'hidden' });
});

test('a deleted resource, or a type that the host has no route for, shows its text and goes nowhere', async () => {
  const user = await world.user([refund('deleted'), { ref_type: 'card_detail', ref_id: '1' }]);
  const visitor = await world.visit(user, { panel: 'belfry-center' });
  await visitor.panel.getByLabel('Status').selectOption('Unread');
  await visitor.settled();
  for (const title of ['N1', 'N2']) {
    const row = visitor.panel.getByRole('listitem').filter({ hasText: title });
    await row.click();
    await texts(row.locator(notice)).toEqual(['The related page is not available.']);
    await visitor.settled();
    expect(await row.getByText('Some text.').isVisible()).toBe(true);
  }
  expect([await visitor.visited(), await user.unread()]).toEqual([[], []]);
});

test('a 503 or a failing router offers a retry, and never makes it unread again', async () => {
  const user = await world.user([refund('7')]);
  const visitor = await world.visit(user, { panel: 'belfry-center', host: { brokenRouter: true } });
  const retry = visitor.panel.getByRole('button', { name: 'Try again' });
  const status = async (click: Promise<void>) =>
    (await Promise.all([visitor.page.waitForResponse(/target/), click]))[0].status();
  ownerIsDown = true;
  expect(await status(visitor.panel.getByText('N1').click())).toBe(503);
  await retry.waitFor();
  ownerIsDown = false;
  expect(await status(retry.click())).toBe(200);
  await retry.waitFor();
  await visitor.wait(30);
  await visitor.settled();
  expect([await unreadRows(visitor.panel).count(), await user.unread()]).toEqual([0, []]);

  await visitor.setHost({ brokenRouter: false });
  await retry.click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  expect(await hasFocus(visitor.panel.getByRole('button', { name: 'N1' }))).toBe(true);
});

test('when marking fails it still navigates, and the next refresh decides', async () => {
  const visitor = await world.visit(await world.user([refund('7')]), { panel: 'belfry-center' });
  await visitor.cut(/\/read$/);
  await visitor.panel.getByText('N1').click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  expect(await unreadRows(visitor.panel).count()).toBe(0);
  await visitor.wait(5);
  await texts(visitor.badge).toEqual(['1']);
  await expect.poll(() => unreadRows(visitor.panel).count()).toBe(1);
});

test('a slow target leads nowhere once the user has clicked another, or closed the drawer', async () => {
  const visitor = await world.visit(await world.user(['1', '2', '3'].map(refund)), { panel: 'belfry-center' });
  for (const moveOn of [() => visitor.page.keyboard.press('Escape'), () => visitor.drawer.getByText('N2').click()]) {
    await visitor.bell.click();
    const target = await visitor.delayAnswer(/target/);
    await visitor.drawer.getByText('N1').click();
    await target.answered;
    await moveOn();
    await expect.poll(() => visitor.bell.getAttribute('aria-expanded')).toBe('false');
    await target.deliver();
    await visitor.settled();
  }
  expect(await visitor.visited()).toEqual(['/refunds/2']);
});
