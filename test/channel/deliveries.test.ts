import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { type Channel, createChannel, InvalidEventError, NotDueError } from '../../shared/channel/index.js';
import { count, membership, resolution, ticket, withdrawal } from '../support/events.js';
import { ROOT } from '../support/run.js';
import { type Stack, startStack } from '../support/stack.js';

const CATALOG = `${ROOT}/test/support/waiting-catalog.mjs`;
const to = ['ann', 'bob'];
let stack: Stack;
let channel: Channel;

beforeAll(async () => {
  stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env: { CATALOG } });
  channel = createChannel({ databaseUrl: stack.database.url, catalog: (await import(CATALOG)).default });
});
afterAll(async () => {
  await channel?.close();
  await stack?.stop();
});

async function reached(event) {
  const ids = [];
  for await (const { recipient_id } of channel.deliveries(event)) ids.push(recipient_id);
  return ids;
}

const erasure = (what, data) => ({ event_id: JSON.stringify(data), type: `directory.${what}.erased`, data });
const onTicket = (target_id, more) => ({ tenant: 7, target_type: 'ticket', target_id, ...more });

test.each([
  [{}, []],
  [{ account_id: 'ann' }, ['bob']],
  [{ customer_id: 'ann' }, to],
  [{ tenant: 7 }, []],
  [{ tenant: 8 }, to],
])('a withdrawal by event_id with %j leaves %j, also before the writer has the event', async (narrowing, left) => {
  const event = ticket(`by id ${JSON.stringify(narrowing)}`, 7, 1, { to });
  await stack.deliver(withdrawal(`undo ${event.event_id}`, { event_id: event.event_id, ...narrowing }));
  expect(await reached(event)).toEqual(left);
  await stack.deliver(event);
  expect(await reached(event)).toEqual(left);
});

test('a narrowed withdrawal takes one person out of a group that is too large to list', async () => {
  const members = Array.from({ length: 150 }, (_, n) => `m${n}`);
  const event = ticket('large', 7, 2, { group: 'large' });
  await stack.deliver(
    ...members.map((account_id) => membership('large', { account_id })),
    withdrawal('undo large', { event_id: 'large', account_id: 'm0' }),
  );
  expect(new Set(await reached(event))).toEqual(new Set(members.slice(1)));
});

test('a resolution by target stops the events before it, and none after it, even of the same id', async () => {
  const [before, after] = [ticket('before', 7, 3, { to }), ticket('after', 7, 3, { to })];
  const corrected = ticket('before', 7, 3, { to: ['cat'] });
  await stack.deliver(before, resolution('solved', onTicket(3)), after, corrected);
  const unrecorded = ticket('unrecorded', 7, 3, { to });
  expect(await Promise.all([before, after, corrected, unrecorded].map(reached))).toEqual([[], to, ['cat'], to]);
});

test('an erased person and an erased tenant get nothing', async () => {
  await stack.deliver(erasure('account', { account_id: 'gone' }), erasure('tenant', { tenant: 9 }));
  expect(await reached(ticket('erased person', 7, 4, { to: ['ann', 'gone'] }))).toEqual(['ann']);
  expect(await reached(ticket('erased tenant', 9, 4, { to }))).toEqual([]);
});

test('a reminder throws until its time, and then reaches those whom the writer gives a row', async () => {
  const remind_at = new Date(Date.now() + 86_400_000);
  const remind = (id, more = {}, tenant = 7) => ticket(id, tenant, id, { to, remind_at, ...more }, 'ticket.reminder');
  const reminders = [
    remind('kept'),
    remind('solved'),
    remind('narrowed'),
    remind('expired', { expires_at: new Date() }),
    remind('forgotten', {}, 10),
  ];
  const error = await reached(reminders[0]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NotDueError);
  expect(error.deliverAt).toEqual(remind_at);
  await stack.deliver(
    ...reminders,
    resolution('solve', onTicket('solved')),
    withdrawal('narrow', onTicket('narrowed', { account_id: 'bob' })),
    erasure('tenant', { tenant: 10 }),
  );
  expect(await stack.cli(['directory', 'forget', '--tenant', '10', '--yes'])).toMatchObject({ code: 0 });

  // Its time comes for the channel, and then for the writer.
  const clock = vi.spyOn(Date, 'now').mockReturnValue(remind_at.getTime());
  onTestFinished(() => clock.mockRestore());
  expect(await Promise.all(reminders.map(reached))).toEqual([to, [], ['ann'], [], []]);
  clock.mockRestore();
  await stack.database.query("UPDATE tb_event_outcome SET due_at = now() WHERE outcome = 'waiting'");
  await expect.poll(() => count(stack, "tb_event_outcome WHERE outcome = 'waiting'")).toBe(0);
  expect(await count(stack, "tb_notification WHERE type = 'ticket.reminder'")).toBe(3);
});

test("a reminder whose deliverAt reads the clock is due at the writer's time", async () => {
  const nudge = ticket('nudge', 7, 8, { to, delay_ms: 86_400_000 }, 'ticket.nudge');
  await stack.deliver(nudge);
  const [{ due_at }] = await stack.database.query("SELECT due_at FROM tb_event_outcome WHERE event_id = 'nudge'");
  await expect(reached(nudge)).rejects.toMatchObject({ deliverAt: due_at });
  await stack.database.query("UPDATE tb_event_outcome SET due_at = now() - interval '1 s' WHERE event_id = 'nudge'");
  expect(await reached(nudge)).toEqual(to);
  await expect.poll(() => count(stack, "tb_notification WHERE event_id = 'nudge'")).toBe(2);
  expect(await reached(nudge)).toEqual(to);
});

test('an expired reminder reaches nobody before the writer has judged it', async () => {
  const past = '2020-01-02T00:00:00Z';
  const remind = (more) => ticket('late', 7, 5, { to, remind_at: past, ...more }, 'ticket.reminder');
  expect(await reached(remind())).toEqual(to);
  expect(await reached(remind({ expires_at: past }))).toEqual([]);
});

test.each([
  [{ type: 'ticket.replied', data: {} }, 'event_id must be'],
  [ticket('far', 7, 6, { to, remind_at: '2999-01-01T00:00:00Z' }, 'ticket.reminder'), 'over 400 days'],
])('%j is invalid', async (event, reason) => {
  const error = await reached(event).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InvalidEventError);
  expect(error.message).toContain(reason);
});
