import { jetstream } from '@nats-io/jetstream';
import { MsgHdrsImpl, type NatsConnection } from '@nats-io/transport-node';
import { formatMessageId, MESSAGE_ID_HEADER } from '../../shared/bus/message-id.js';
import { manage } from '../../shared/bus/topology.js';
import { STREAM_NAME } from '../../shared/contract/constants.js';
import type { Outgoing } from './row-message.js';

/** The one header of a relayed message. The client's general encoding of it takes a tenth of the relay's time. */
class MessageIdHeader extends MsgHdrsImpl {
  id = '';

  override encode(): Uint8Array {
    return Buffer.from(`NATS/1.0\r\n${MESSAGE_ID_HEADER}: ${this.id}\r\n\r\n`, 'latin1');
  }
}

function messageId(outboxId: string, { row }: Outgoing): string {
  const origin = { outboxId, rowId: row.id, uid: row.uid, createdAt: row.created_at, passed: row.passed };
  return formatMessageId(origin, row.republished);
}

/**
 * Publishes a batch, and returns a stream sequence that none of its messages lies beyond. Only the last one asks for
 * JetStream's answer: the stream takes a connection's messages in order, and its word is not what releases a row.
 * A message that it dropped is found like any other loss, once the consumer has passed that sequence.
 */
export async function publish(connection: NatsConnection, outboxId: string, batch: Outgoing[]): Promise<number> {
  const last = batch.at(-1) as Outgoing;
  const headers = new MessageIdHeader();
  for (const message of batch.slice(0, -1)) {
    headers.id = messageId(outboxId, message);
    connection.publish(message.subject, message.payload, { headers });
  }
  const ack = await jetstream(connection, { timeout: 3000 })
    .publish(last.subject, last.payload, { msgID: messageId(outboxId, last) })
    .catch((cause: Error) => {
      throw new Error(`JetStream did not take the events up to ${last.row.event_id}: ${cause.message}`);
    });
  // For a repeat, the answer has the sequence of the first copy.
  return ack.duplicate ? (await (await manage(connection)).streams.info(STREAM_NAME)).state.last_seq : ack.seq;
}
