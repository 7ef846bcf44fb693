import { headers } from '@nats-io/transport-node';
import { STREAM_NAME } from '../../shared/contract/constants.js';
import type { Bus } from '../../shared/nats/connection.js';
import { formatMessageId, MESSAGE_ID_HEADER } from '../../shared/outbox/message-id.js';
import type { Outgoing } from './row-message.js';

function messageId(outboxId: string, { row }: Outgoing): string {
  const origin = { outboxId, rowId: row.id, uid: row.uid, createdAt: row.created_at };
  return formatMessageId(origin, row.passed, row.republished);
}

/**
 * Publishes a batch, and returns a stream sequence that none of its messages lies beyond. Only the last one asks for
 * JetStream's answer: the stream takes a connection's messages in order, and it is a receipt that deletes a row, never
 * this answer. A dropped message is found like any other loss, once the writer has passed that sequence.
 */
export async function publish(bus: Bus, outboxId: string, batch: Outgoing[]): Promise<number> {
  const connection = bus.require();
  const last = batch.at(-1) as Outgoing;
  for (const message of batch.slice(0, -1)) {
    const header = headers();
    header.append(MESSAGE_ID_HEADER, messageId(outboxId, message));
    connection.publish(message.subject, message.payload, { headers: header });
  }
  const ack = await bus
    .jetStream()
    .publish(last.subject, last.payload, { msgID: messageId(outboxId, last) })
    .catch((cause: Error) => {
      throw new Error(`JetStream did not take the events up to ${last.row.event_id}: ${cause.message}`);
    });
  if (!ack.duplicate) return ack.seq;
  // For a repeat, the answer has the sequence of the first copy.
  const { state } = await (await bus.manager()).streams.info(STREAM_NAME);
  return state.last_seq;
}
