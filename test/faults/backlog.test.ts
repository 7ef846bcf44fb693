import { afterEach, beforeEach, expect, test } from 'vitest';
import { alert, count, locksOn, publishMany, refund } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { type Stack, startStack } from '../support/stack.js';
import { consumerInfo, editStream, publishRaw, streamInfo } from './broker.js';
import { megabytes, metric } from './fleet.js';

// Well above what a service needs, and well below what these backlogs would take if it held them.
const MEMORY_BOUND = 260;

let stack: Stack;
beforeEach(async () => {
  stack = await startStack({ services: ['outbox-relay'], env: { LEASE_SECONDS: '2' } });
});
afterEach(() => stack.stop());

async function startWriter(name = 'notification-writer') {
  const writer = spawnService('notification-writer', stack.env);
  stack.services[name] = writer;
  await writer.ready();
  return writer;
}

/** Waits for the relay's next few checks, in each of which it could have published something again. */
async function relayChecks() {
  const heartbeat = async () =>
    Number((await stack.database.query('SELECT heartbeat_at FROM tb_outbox_relay'))[0]?.heartbeat_at);
  await expect.poll(heartbeat).toBeGreaterThan((await heartbeat()) + 1500);
}

async function drainWithinMemory() {
  const services = [await startWriter(), stack.services['outbox-relay']];
  let most = 0;
  const backlog = async () => {
    most = Math.max(most, ...(await Promise.all(services.map(megabytes))));
    return count(stack, 'tb_outbox_event');
  };
  await expect.poll(backlog, { timeout: 100_000, interval: 500 }).toBe(0);
  expect(most).toBeLessThan(MEMORY_BOUND);
}

test('100,000 events wait for a stopped writer, and are published once', async () => {
  await publishMany(stack, 'event-', 100_000);
  const unpublished = () => count(stack, 'tb_outbox_event WHERE stream_seq IS NULL');
  await expect.poll(unpublished, { interval: 500, timeout: 150_000 }).toBe(0);
  await relayChecks();
  await drainWithinMemory();
  expect((await streamInfo(stack.nats)).state.last_seq).toBe(100_000);
  expect(await count(stack, 'tb_notification')).toBe(100_000);
}, 360_000);

test.each([
  { limit: { max_bytes: 1_000_000 }, events: 10_000, padding: 0 },
  { limit: { max_msgs: 1000 }, events: 3000, padding: 0 },
  { limit: { max_bytes: 200 * 2 ** 20 }, events: 1500, padding: 261_000 },
])(
  'more waits than a stream with $limit can hold: the rest stays in the outbox',
  async ({ limit, events, padding }) => {
    await editStream(stack.nats, limit);
    await relayChecks();
    await publishMany(stack, 'event-', events, padding);
    await expect.poll(() => count(stack, 'tb_outbox_event WHERE stream_seq IS NOT NULL')).toBeGreaterThan(0);
    await relayChecks();
    const { state } = await streamInfo(stack.nats);
    expect(state.first_seq).toBe(1);
    expect(state.bytes).toBeLessThanOrEqual((limit.max_bytes ?? Infinity) / 2 + padding + 1000);
    expect(state.messages).toBeLessThanOrEqual((limit.max_msgs ?? Infinity) / 2);
    await drainWithinMemory();
    expect(await count(stack, 'tb_notification')).toBe(events);
    expect(await metric(stack.services['outbox-relay'], 'belfry_relay_republished_total')).toBe(0);
  },
  240_000,
);

test('a role of 50,000 gets all its rows or none, also when the writer is killed over it', async () => {
  await stack.database.query(`
    INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
    SELECT 'account', n, 1, true, false, '{all}' FROM generate_series(1, 50000) AS n`);
  const writer = await startWriter('first');
  await stack.publish(alert('to-all', { roles: ['all'] }));
  const inserting = `${locksOn('tb_notification')} AND mode = 'RowExclusiveLock'`;
  await expect.poll(() => count(stack, inserting), { interval: 5 }).toBe(1);
  writer.signal('SIGKILL');
  const seen = new Set<number>();
  const draining = drainWithinMemory();
  await expect.poll(async () => [...seen.add(await count(stack, 'tb_notification'))]).toContain(50_000);
  await draining;
  expect([...seen].filter((rows) => rows !== 0)).toEqual([50_000]);
});

test('events that are published again and again, in opposite orders, are each written once', async () => {
  await Promise.all([startWriter('first'), startWriter('second')]);
  const events = Array.from({ length: 1000 }, (_, n) => refund(`twin-${n}`));
  await stack.publish(...[events, events.toReversed(), events, events.toReversed()].flat());
  await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(events[0]));
  await stack.drained();
  await expect.poll(async () => (await consumerInfo(stack.nats)).ack_floor.stream_seq).toBe(4001);
  expect(await count(stack, 'tb_notification')).toBe(1000);
  for (const name of ['first', 'second']) expect(stack.services[name]?.output()).not.toContain('deadlock');
});
