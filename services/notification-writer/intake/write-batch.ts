import type { ConsumerConfig } from '@nats-io/jetstream';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import { sendReceipts } from '../sql/send-receipts.js';
import type { StartedBatch, Writer } from '../writer.js';
import type { Delivery } from './delivery.js';
import { readBatch } from './read-batch.js';

/** For a consumer whose `max_deliver` is unlimited: a bad event must still end. */
const DEFAULT_MAX_ATTEMPTS = 5;

/** How many attempts an event gets before it is a dead letter. */
export function maxAttemptsOf({ max_deliver = -1 }: ConsumerConfig): number {
  return max_deliver > 0 ? max_deliver : DEFAULT_MAX_ATTEMPTS;
}

/** Gives messages from the stream to the writer. They are finished once the relays have been sent their receipts. */
export async function writeBatch(
  database: Queryable,
  writer: Writer,
  deliveries: Delivery[],
  config: ConsumerConfig,
): Promise<StartedBatch> {
  const maxAttempts = maxAttemptsOf(config);
  const { attempts, suspects, origins } = await readBatch(database, deliveries, maxAttempts);
  // Before any entry runs that could kill this writer too.
  await writer.recordFailures(suspects);
  const { finished } = await writer.start(attempts, maxAttempts);
  return { finished: finished.then(() => sendReceipts(database, origins)) };
}
