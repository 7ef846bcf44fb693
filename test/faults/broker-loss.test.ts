import { setTimeout } from 'node:timers/promises';
import { jetstream } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { readStream } from '../../services/notification-writer/intake/puller.js';
import { Settings } from '../../shared/runtime/settings.js';
import { count, publishMany, recipientsOf, refund, report } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { type Stack, startStack } from '../support/stack.js';
import { consumerInfo, editConsumer, editStream, LOSSES, operate, publishRaw, streamInfo } from './broker.js';
import { metric } from './fleet.js';

let stack: Stack;
beforeEach(async () => {
  stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env: { LEASE_SECONDS: '2' } });
});
afterEach(async () => {
  stack.services['notification-writer']?.signal('SIGCONT');
  await stack.stop();
});

/** Freezes the writer, and waits until its last pull has expired, so that new messages stay in the stream. */
async function freezeWriter() {
  stack.services['notification-writer']?.signal('SIGSTOP');
  await expect.poll(async () => (await consumerInfo(stack.nats)).num_waiting).toBe(0);
}

const marked = () => count(stack, 'tb_outbox_event WHERE stream_seq IS NOT NULL');

test.each(Object.keys(LOSSES))('%s: every event arrives, with no restart and no operator', async (loss) => {
  await publishMany(stack, 'before-', 300);
  await stack.drained();
  await freezeWriter();
  await publishMany(stack, 'waiting-', 300);
  await expect.poll(marked).toBe(300);
  await LOSSES[loss]?.(stack.nats);
  stack.services['notification-writer']?.signal('SIGCONT');
  await publishMany(stack, 'after-', 10);
  await stack.drained();
  expect(await count(stack, "tb_event_outcome WHERE outcome <> 'delivered'")).toBe(0);
  expect(await count(stack, 'tb_notification')).toBe(610);
});

test('a restart of NATS does not make the writer read the stream from its start', async () => {
  await stack.deliver(refund('old'));
  await expect.poll(async () => (await consumerInfo(stack.nats)).num_ack_pending).toBe(0);
  // A second reading would write it again.
  await stack.database.query('TRUNCATE tb_notification, tb_event_outcome');
  await stack.services['notification-writer'].stop();
  await stack.nats.stop();
  await stack.nats.start();
  stack.services['notification-writer'] = spawnService('notification-writer', stack.env);
  await stack.deliver(refund('new'));
  expect(await stack.database.query('SELECT event_id FROM tb_notification')).toEqual([{ event_id: 'new' }]);
});

test("a consumer that is left ahead of its stream is recreated with the operator's settings", async () => {
  await editConsumer(stack.nats, { max_deliver: 9, ack_wait: nanos(7000) });
  await editStream(stack.nats, { max_age: nanos(3_600_000) });
  await publishMany(stack, 'before-', 300);
  await stack.drained();
  await LOSSES['NATS comes back without its last writes']?.(stack.nats);
  await publishMany(stack, 'after-', 10);
  await stack.drained();
  expect((await consumerInfo(stack.nats)).config).toMatchObject({ max_deliver: 9, ack_wait: nanos(7000) });
  expect((await streamInfo(stack.nats)).config.max_age).toBe(nanos(3_600_000));
});

test.each(['all', 'explicit'])(
  'a consumer whose ack policy is %s has every message acknowledged',
  async (ack_policy) => {
    const running = Object.values(stack.services);
    await freezeWriter();
    for (const service of running) service.signal('SIGSTOP');
    await operate(stack.nats, async ({ consumers }) => {
      const { config } = await consumers.info('BELFRY_EVENTS', 'notification-writer');
      await consumers.delete('BELFRY_EVENTS', 'notification-writer');
      await consumers.add('BELFRY_EVENTS', { ...config, ack_policy });
    });
    await publishMany(stack, 'event-', 300);
    for (const service of running) service.signal('SIGCONT');
    await stack.drained();
    const settled = { config: { ack_policy }, ack_floor: { stream_seq: 300 }, num_ack_pending: 0 };
    await expect.poll(() => consumerInfo(stack.nats)).toMatchObject(settled);
  },
);

test("a late acknowledgement for a consumer that is gone does not make its successor ignore the writer's", async () => {
  await publishMany(stack, 'before-', 300);
  await stack.drained();
  expect((await consumerInfo(stack.nats)).config.ack_policy).toBe('all');
  // Its predecessor had made more deliveries, as after a purge.
  const late = '$JS.ACK.BELFRY_EVENTS.notification-writer.1.301.90000.1799000000000000000.0';
  await freezeWriter();
  await publishMany(stack, 'stolen-', 1);
  await operate(stack.nats, async (_, connection) => {
    await (await jetstream(connection).consumers.get('BELFRY_EVENTS', 'notification-writer')).next();
    await connection.request(late, '+ACK');
  });
  stack.services['notification-writer']?.signal('SIGCONT');
  await publishMany(stack, 'after-', 10);
  await stack.drained();
  const settled = { ack_floor: { stream_seq: 311 }, num_ack_pending: 0 };
  await expect.poll(() => consumerInfo(stack.nats), { timeout: 20_000 }).toMatchObject(settled);
  expect(await count(stack, 'tb_notification')).toBe(311);
});

test('a deleted stream is not created again while the server may still be removing its files', async () => {
  const deletedAt = Date.now();
  await LOSSES['the stream is deleted']?.(stack.nats);
  await stack.publish(refund('after'));
  await expect.poll(() => recipientsOf(stack, 'after')).toEqual(['7']);
  expect(Date.parse((await streamInfo(stack.nats)).created) - deletedAt).toBeGreaterThan(4900);
});

test('restarts of the relay and of NATS publish nothing again', async () => {
  await freezeWriter();
  await publishMany(stack, 'waiting-', 300);
  await expect.poll(marked).toBe(300);
  stack.services['outbox-relay']?.signal('SIGKILL');
  await stack.nats.stop();
  await stack.nats.start();
  stack.services['outbox-relay'] = spawnService('outbox-relay', stack.env);
  await stack.publish(refund('last'));
  await expect.poll(marked).toBe(301);
  expect((await streamInfo(stack.nats)).state.last_seq).toBe(301);
  expect(await metric(stack.services['outbox-relay'], 'belfry_relay_republished_total')).toBe(0);
});

/** Stops the writer, and leaves a receipt that the relay finds whenever it looks, as if the writer were far behind. */
async function feignBusyWriter() {
  await stack.deliver(refund('first'));
  await freezeWriter();
  await stack.database.query(`
    INSERT INTO tb_outbox_receipt (outbox_id, row_ids, row_uids) SELECT outbox_id, '0', gen_random_uuid() FROM tb_outbox_relay;
    CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER keep BEFORE DELETE ON tb_outbox_receipt FOR EACH ROW WHEN (OLD.row_ids = '0') EXECUTE FUNCTION keep()`);
}

test('while receipts keep coming, a queued row is not marked at first, and a lost one is still published again', async () => {
  await feignBusyWriter();
  await stack.publish(refund('lost'));
  await stack.publish(refund('queued'));
  await expect.poll(async () => (await streamInfo(stack.nats)).state.last_seq).toBe(3);
  await setTimeout(2000);
  expect(await marked()).toBe(0);
  await operate(stack.nats, (api) => api.streams.deleteMessage('BELFRY_EVENTS', 2, false));
  stack.services['notification-writer'].signal('SIGCONT');
  await expect.poll(() => recipientsOf(stack, 'lost')).toEqual(['7']);
});

test("a row that stays queued is marked well within the stream's duplicate window", async () => {
  await feignBusyWriter();
  await stack.publish(refund('queued'));
  await expect.poll(marked, { timeout: 20_000 }).toBe(1);
});

test('an event that vanishes from the stream three times is a dead letter that can be replayed', async () => {
  const { 'outbox-relay': relay, 'notification-writer': writer } = stack.services;
  const filler = (id: string) => publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund(id)));
  await filler('first');
  await freezeWriter();
  await stack.publish(refund('stolen'));
  for (let time = 0; time < 3; time++) {
    await expect.poll(() => count(stack, `tb_outbox_event WHERE stream_seq IS NOT NULL AND passed = ${time}`)).toBe(1);
    relay.signal('SIGSTOP');
    const { seq } = await filler(`filler-${time}`);
    await operate(stack.nats, (api) => api.streams.deleteMessage('BELFRY_EVENTS', seq - 1, false));
    writer.signal('SIGCONT');
    await expect.poll(() => count(stack, `tb_stream_checkpoint WHERE stream_seq = ${seq}`)).toBe(1);
    if (time < 2) await freezeWriter();
    relay.signal('SIGCONT');
  }
  await stack.drained();
  expect(await report(stack, 'trace', 'stolen')).toMatchObject({
    outcome: 'dead_letter',
    reason: expect.stringContaining('3 times'),
  });
  expect(stack.services['outbox-relay']?.output()).toContain('"event_id":"stolen"');
  await stack.cli(['replay', 'stolen']);
  await expect.poll(() => recipientsOf(stack, 'stolen')).toEqual(['7']);
});

test('a consumer that may give less than one message is named as the cause', async () => {
  await editConsumer(stack.nats, { max_bytes: 2000 });
  // A running writer follows an edit within 2 s.
  await stack.services['notification-writer'].stop();
  await stack.publish(refund('large', '7', { reason: 'x'.repeat(4000) }));
  stack.services['notification-writer'] = spawnService('notification-writer', stack.env);
  await expect.poll(() => stack.services['notification-writer'].output()).toMatch(/NATS refused.*MaxBytes/);
  await editConsumer(stack.nats, { max_bytes: 0 });
  await expect.poll(() => recipientsOf(stack, 'large')).toEqual(['7']);
});

test('a reading of the stream fails if it ends early, as on a server of a cluster that is behind', async () => {
  await publishRaw(stack.nats, 'refund.rejected', JSON.stringify(refund('first')));
  const context = { name: 'test', settings: new Settings({}), stopping: new AbortController().signal };
  await operate(stack.nats, async ({ consumers, streams }, connection) => {
    const behind = {
      add: async (...args) => ({ ...(await consumers.add(...args)), num_pending: 0 }),
      delete: (...args) => consumers.delete(...args),
    };
    const bus = { require: () => connection, manager: async () => ({ consumers: behind, streams }) };
    await expect(readStream(context, bus, { after: 0, upTo: 1 }).next()).rejects.toThrow('did not send every message');
    await streams.purge('BELFRY_EVENTS');
    expect(await readStream(context, bus, { after: 0, upTo: 1 }).next()).toMatchObject({ done: true });
  });
});
