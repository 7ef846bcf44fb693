import type { Msg, NatsConnection } from '@nats-io/transport-node';
import type { Published } from '../../../shared/contract/message.js';
import { MESSAGE_ID_HEADER, type Origin, parseMessageId } from '../../../shared/outbox/message-id.js';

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
  /** When the stream took it, in milliseconds since the epoch. */
  storedAt: number;
  published: Published;
  origin: Origin | undefined;
}

/** JetStream stores whatever headers a publisher sent, and the client throws on reading malformed ones. */
function readOrigin(message: Pick<Msg, 'headers'>): Origin | undefined {
  try {
    return parseMessageId(message.headers?.get(MESSAGE_ID_HEADER) ?? '');
  } catch {
    return undefined;
  }
}

/** Makes a delivery of a message, given what JetStream says about it. */
export function toDelivery(
  message: Pick<Msg, 'subject' | 'data' | 'headers'>,
  { reply, count, streamSeq, storedAt }: Pick<Delivery, 'reply' | 'count' | 'streamSeq' | 'storedAt'>,
): Delivery {
  const origin = readOrigin(message);
  const published = origin ? { at: origin.createdAt, seq: origin.rowId } : { at: storedAt, seq: streamSeq };
  return { subject: message.subject, payload: message.data, reply, count, streamSeq, storedAt, published, origin };
}

/** Reads a message that was pulled; undefined for a status that the server sent instead. */
export function readDelivery(message: Msg): Delivery | undefined {
  const { reply = '' } = message;
  const match = ACK_SUBJECT.exec(reply);
  if (!match) return undefined;
  const [, count, streamSeq, storedAt] = match;
  return toDelivery(message, { reply, count: Number(count), streamSeq: Number(streamSeq), storedAt: Number(storedAt) });
}

/**
 * Acknowledges deliveries, or says that they are still being worked on, which restarts their `ack_wait`. If NATS is
 * unavailable, they come again and find their outcomes.
 */
export function answer(connection: NatsConnection | undefined, deliveries: Delivery[], word: keyof typeof WORDS): void {
  if (connection?.isClosed() === false) for (const { reply } of deliveries) connection.publish(reply, WORDS[word]);
}
