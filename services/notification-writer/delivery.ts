import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { MESSAGE_ID_HEADER, type Origin, parseMessageId } from '../../shared/bus/message-id.js';

const WORDS = { ack: Buffer.from('+ACK'), working: Buffer.from('+WPI') };

// Its tail is the deliveries, the stream and consumer sequences, the time in nanoseconds and the pending messages.
const ACK_SUBJECT = /^\$JS\.ACK\..+\.(\d+)\.\d+\.\d+\.(\d{13})\d{6}\.\d+/;

/** What the writer keeps of a message. The client's own object is many times larger, and costs that in collection. */
export interface Delivery {
  subject: string;
  payload: Uint8Array;
  reply: string;
  /** How often JetStream has delivered it, this time included. */
  count: number;
  /** In milliseconds since the epoch. */
  publishedAt: number;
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
  const origin = readOrigin(message);
  return {
    subject,
    payload,
    reply,
    count: Number(match[1]),
    publishedAt: origin?.createdAt ?? Number(match[2]),
    origin,
  };
}

/**
 * Acknowledges deliveries, or says that they are still in hand, which restarts their `ack_wait` at no cost. If NATS is
 * away, they come again and find their outcomes.
 */
export function answer(connection: NatsConnection | undefined, deliveries: Delivery[], word: keyof typeof WORDS): void {
  if (connection?.isClosed() === false) for (const { reply } of deliveries) connection.publish(reply, WORDS[word]);
}
