import type { JetStreamClient } from '@nats-io/jetstream';
import { nuid } from '@nats-io/transport-node';
import { STREAM_NAME } from '../../../shared/contract/constants.js';
import { type Delivery, toDelivery } from '../intake/delivery.js';

const PAGE_MESSAGES = 500;
const EXPIRES_MS = 2000;
/** After this long the server removes the consumer of a writer that died. */
const INACTIVE_MS = 60_000;

/**
 * Reads the messages after one sequence and up to another, a page at a time. It has a temporary consumer of its own, so
 * the writers' consumer, and any edit that an operator made to it, stay as they are.
 */
export async function* readAgain(jetStream: JetStreamClient, after: number, upTo: number): AsyncGenerator<Delivery[]> {
  if (after >= upTo) return;
  const options = { name_prefix: `recovery-${nuid.next()}`, opt_start_seq: after + 1, inactive_threshold: INACTIVE_MS };
  const consumer = await jetStream.consumers.get(STREAM_NAME, options);
  try {
    for (let more = (await consumer.info(true)).num_pending > 0; more; ) {
      const page: Delivery[] = [];
      for await (const message of await consumer.fetch({ max_messages: PAGE_MESSAGES, expires: EXPIRES_MS })) {
        const { streamSequence: streamSeq, timestampNanos, pending } = message.info;
        const storedAt = Math.floor(timestampNanos / 1e6);
        if (streamSeq <= upTo) page.push(toDelivery(message, { reply: '', count: 1, streamSeq, storedAt }));
        more = streamSeq < upTo && pending > 0;
        if (!more) break;
      }
      if (page.length > 0) yield page;
      else if (more) throw new Error(`NATS did not send the messages of ${STREAM_NAME} that must be read again.`);
    }
  } finally {
    await consumer.delete().catch(() => undefined);
  }
}
