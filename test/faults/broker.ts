import { readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { type JetStreamManager, jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { expect, vi } from 'vitest';
import { CONSUMER_NAME as CONSUMER, STREAM_NAME as STREAM } from '../../shared/contract/constants.js';
import type { LocalServer } from '../support/servers.js';

/** Does what an operator does with the NATS CLI: connects, makes some calls and leaves. */
export async function operate<Result>(
  nats: LocalServer,
  calls: (api: JetStreamManager, connection: NatsConnection) => Promise<Result>,
): Promise<Result> {
  const connection = await connect({ servers: nats.url });
  try {
    return await calls(await jetstreamManager(connection, { checkAPI: false }), connection);
  } finally {
    await connection.drain();
  }
}

export const streamInfo = (nats: LocalServer) => operate(nats, (api) => api.streams.info(STREAM));
export const consumerInfo = (nats: LocalServer) => operate(nats, (api) => api.consumers.info(STREAM, CONSUMER));
export const editStream = (nats: LocalServer, config: object) =>
  operate(nats, (api) => api.streams.update(STREAM, config));
export const editConsumer = (nats: LocalServer, config: object) =>
  operate(nats, (api) => api.consumers.update(STREAM, CONSUMER, config));

/** Publishes bytes on an event type's subject, bypassing the outbox. */
export const publishRaw = (nats: LocalServer, type: string, payload: string | Uint8Array) =>
  operate(nats, (_, connection) => jetstream(connection).publish(`belfry.events.${type}`, payload));

/** As `nats consumer next --ack`: takes up to so many messages away from the writers, and says how many it got. */
export function steal(nats: LocalServer, messages: number): Promise<number> {
  return operate(nats, async (_, connection) => {
    const consumer = await jetstream(connection).consumers.get(STREAM, CONSUMER);
    let stolen = 0;
    for await (const message of await consumer.fetch({ max_messages: messages, expires: 1000 })) {
      message.ack();
      stolen++;
    }
    return stolen;
  });
}

/** Cuts the tail off the stream's newest block, as a disk does that had not been synced. */
function truncateStream(nats: LocalServer): void {
  const folder = join(nats.dataDir, 'jetstream/$G/streams', STREAM, 'msgs');
  const blocks = readdirSync(folder).filter((file) => file.endsWith('.blk'));
  const newest = blocks.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10)).at(-1);
  if (!newest) return;
  const { size } = statSync(join(folder, newest));
  truncateSync(join(folder, newest), Math.max(size - 500_000, Math.floor(size / 4)));
}

async function crashAnd(nats: LocalServer, damage: () => void): Promise<void> {
  await nats.kill();
  damage();
  await nats.start();
}

/** The services may be recreating what the last loss took. */
const once = (nats: LocalServer, call: (api: JetStreamManager) => Promise<unknown>) =>
  vi.waitFor(() => operate(nats, call), { timeout: 30_000, interval: 200 });

/** Every way in which the broker loses messages that it had acknowledged. */
export const LOSSES: Record<string, (nats: LocalServer) => Promise<unknown>> = {
  'NATS comes back with an empty store': (nats) =>
    crashAnd(nats, () => rmSync(join(nats.dataDir, 'jetstream'), { recursive: true })),
  'NATS comes back without its last writes': (nats) => crashAnd(nats, () => truncateStream(nats)),
  'the stream is purged': (nats) => once(nats, (api) => api.streams.purge(STREAM)),
  'the stream is deleted': (nats) => once(nats, (api) => api.streams.delete(STREAM)),
  'the consumer is deleted': (nats) => once(nats, (api) => api.consumers.delete(STREAM, CONSUMER)),
  'an operator acks messages': (nats) => once(nats, async () => expect(await steal(nats, 500)).toBeGreaterThan(0)),
};
