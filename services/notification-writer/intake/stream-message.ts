import type { Msg } from '@nats-io/transport-node';
import { DEAD_LETTER_TYPE } from '../../../shared/contract/constants.js';
import { readMessage } from '../../../shared/contract/message.js';
import { readDeadLetterNotice } from '../../../shared/outbox/dead-letter-notice.js';
import { MESSAGE_ID_HEADER, type Origin, parseMessageId } from '../../../shared/outbox/message-id.js';
import type { Attempt } from '../attempt.js';

// Its tail is the deliveries, the stream and consumer sequences, the time in nanoseconds and the pending messages.
const ACK_SUBJECT = /^\$JS\.ACK\..+\.(\d+)\.(\d+)\.(\d+)\.(\d{13})\d{6}\.(\d+)/;

/** What the writer keeps of a message. The client's own object is many times larger, and costs that in collection. */
export interface StreamMessage {
  subject: string;
  payload: Uint8Array;
  /** The subject that acknowledges it. */
  reply: string;
  redelivered: boolean;
  streamSeq: number;
  /** Counts what its consumer has sent. */
  consumerSeq: number;
  /** Whether its consumer had nothing after it. */
  isLast: boolean;
  /** When the stream took it, in milliseconds since the epoch. */
  storedAt: number;
  origin: Origin | undefined;
}

/** The first attempt at an event, with the message that it came in. */
export interface StreamAttempt extends Attempt {
  source: StreamMessage;
}

/** JetStream stores whatever headers a publisher sent, and the client throws on reading malformed ones. */
function readOrigin(message: Msg): Origin | undefined {
  try {
    return parseMessageId(message.headers?.get(MESSAGE_ID_HEADER) ?? '');
  } catch {
    return undefined;
  }
}

/** Reads a message that was pulled; undefined for a status that the server sent instead. */
export function toStreamMessage(message: Msg): StreamMessage | undefined {
  const { reply = '' } = message;
  const match = ACK_SUBJECT.exec(reply);
  if (!match) return undefined;
  const [, deliveries, streamSeq, consumerSeq, storedAt, pending] = match;
  return {
    subject: message.subject,
    payload: message.data,
    reply,
    redelivered: deliveries !== '1',
    streamSeq: Number(streamSeq),
    consumerSeq: Number(consumerSeq),
    isLast: pending === '0',
    storedAt: Number(storedAt),
    origin: readOrigin(message),
  };
}

/** Reads a message's envelope. It runs no catalog entry. */
export function toAttempt(source: StreamMessage): StreamAttempt {
  const { subject, payload, origin, storedAt, streamSeq } = source;
  const message = readMessage(subject, payload);
  return {
    message: (message.type === DEAD_LETTER_TYPE && readDeadLetterNotice(message)) || message,
    // Both times rise with the rows of one transaction, so the earlier of them does too.
    published: origin
      ? { at: Math.min(origin.createdAt, storedAt), seq: origin.rowId }
      : { at: storedAt, seq: streamSeq },
    number: 1,
    crashes: 0,
    from: 'stream',
    source,
  };
}
