import type { Msg, NatsConnection } from '@nats-io/transport-node';
import type { Published } from '../../../shared/bus/message.js';
import { MESSAGE_ID_HEADER, type Origin, parseMessageId } from '../../../shared/bus/message-id.js';

const WORDS = { ack: Buffer.from('+ACK'), working: Buffer.from('+WPI') };

// Its tail is the deliveries, the stream and consumer sequences, the time in nanoseconds and the pending messages.
const ACK_SUBJECT = /^\$JS\.ACK\..+\.(\d+)\.(\d+)\.\d+\.(\d{13})\d{6}\.\d+/;

/** What the writer keeps of a message. The client's own object is many times larger, and costs that in collection. */
export interface Delivery {
  subject: string;
  payload: Uint8Array;
  reply: string;
  /** How often JetStream has delivered it, this time included. */
  count: number;
  streamSeq: number;
  published: Published;
  origin: Origin | undefined;
}

/** JetStream stores whatever headers a publisher sent, and the client throws on reading malformed ones. */
function readOrigin(message: Msg): Origin | undefined {
  try {
    return parseMessageId(message.headers?.get(MESSAGE_ID_HEADER) ?? '');
  } catch {
    return undefined;
  }
}

/** Reads a message of the stream; undefined for a status that the server sent instead. */
export function readDelivery(message: Msg): Delivery | undefined {
  const { subject, data: payload, reply = '' } = message;
  const match = ACK_SUBJECT.exec(reply);
  if (!match) return undefined;
  const [, count, sequence, storedAt] = match;
  const streamSeq = Number(sequence);
  const origin = readOrigin(message);
  return {
    subject,
    payload,
    reply,
    count: Number(count),
    streamSeq,
    published: origin ? { at: origin.createdAt, seq: origin.rowId } : { at: Number(storedAt), seq: streamSeq },
    origin,
  };
}

/**
 * Acknowledges deliveries, or says that they are still being worked on, which restarts their `ack_wait`. If NATS is
 * unavailable, they come again and find their outcomes.
 */
export function answer(connection: NatsConnection | undefined, deliveries: Delivery[], word: keyof typeof WORDS): void {
  if (connection?.isClosed() === false) for (const { reply } of deliveries) connection.publish(reply, WORDS[word]);
}
