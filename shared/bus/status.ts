import type { NatsConnection } from '@nats-io/transport-node';
import { CONSUMER_NAME, STREAM_NAME } from '../contract/constants.js';
import type { Database } from '../database/database.js';
import { openOutbox } from '../database/outbox.js';
import { type DatabaseStatus, readDatabaseStatus } from '../database/status.js';
import { manage } from './topology.js';

/** How far the writers are behind the stream. */
export interface ConsumerStatus {
  /** Messages that no writer has been given yet. */
  lag: number;
  ack_pending: number;
  redelivered: number;
  paused: boolean;
}

/** What `belfry status` and `belfry.ops.status` answer. */
export interface Status extends DatabaseStatus {
  consumer: ConsumerStatus | { error: string };
}

async function readConsumer(connect: () => NatsConnection | Promise<NatsConnection>): Promise<Status['consumer']> {
  try {
    const info = await (await manage(await connect())).consumers.info(STREAM_NAME, CONSUMER_NAME);
    return {
      lag: info.num_pending,
      ack_pending: info.num_ack_pending,
      redelivered: info.num_redelivered,
      paused: info.paused ?? false,
    };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** Reads the pipeline's health. Without NATS, or without an outbox in the given place, the rest is still reported. */
export async function readStatus(
  database: Database,
  outbox: { database: Database; schema: string },
  connect: () => NatsConnection | Promise<NatsConnection>,
): Promise<Status> {
  const consumer = readConsumer(connect);
  const reachable = await openOutbox(outbox.database, outbox.schema).catch(() => undefined);
  return { ...(await readDatabaseStatus(database, reachable)), consumer: await consumer };
}
