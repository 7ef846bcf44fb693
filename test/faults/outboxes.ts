import { expect, onTestFinished } from 'vitest';
import { createDatabase } from '../support/database.js';
import { count } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { type Stack, startStack } from '../support/stack.js';
import { consumerInfo, editConsumer, streamInfo } from './broker.js';

/** A relay and a writer, until the test ends. */
export async function startOn(postgres?: { url: string }): Promise<Stack> {
  const stack = await startStack({
    postgres,
    services: ['outbox-relay', 'notification-writer'],
    env: { LEASE_SECONDS: '2' },
  });
  onTestFinished(() => stack.stop());
  // What a writer held when its database went away is acknowledged when it comes again.
  await editConsumer(stack.nats, { ack_wait: 2e9 });
  return stack;
}

/** Starts a service under a key, and waits until it is ready. */
export function start(stack: Stack, key: string, name = key, env = {}) {
  stack.services[key] = spawnService(name, { ...stack.env, ...env });
  return stack.services[key].ready();
}

/** Another database with an outbox and a relay; on the suite's shared server unless one is given. */
export async function addOutbox(stack: Stack, key: string, server?: { url: string }) {
  const database = await createDatabase({ server });
  onTestFinished(() => database.drop());
  await start(stack, key, 'outbox-relay', { OUTBOX_DATABASE_URL: database.url });
  return {
    database,
    publish: ({ event_id, type, data }) =>
      database.query('SELECT belfry_publish($1, $2, $3::text)', [event_id, type, JSON.stringify(data)]),
  };
}

export const written = (stack, prefix: string) => count(stack, `tb_notification WHERE event_id LIKE '${prefix}%'`);

/** Waits until the outboxes are empty and the consumer has nothing left. */
export async function settled(stack: Stack, ...outboxes) {
  for (const outbox of outboxes) await expect.poll(() => count(outbox, 'tb_outbox_event')).toBe(0);
  await expect.poll(() => consumerInfo(stack.nats)).toMatchObject({ num_pending: 0, num_ack_pending: 0 });
}

/** Waits until the checkpoint has reached the end of the stream. */
export async function checkpointed(stack: Stack) {
  const { last_seq } = (await streamInfo(stack.nats)).state;
  const reached = `tb_stream_checkpoint WHERE stream_seq = ${last_seq} AND incarnation = belfry_incarnation()`;
  await expect.poll(() => count(stack, reached)).toBe(1);
}
