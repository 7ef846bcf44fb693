import type { Msg } from '@nats-io/transport-node';
import { readMessage } from '../../shared/bus/message.js';
import { MESSAGE_ID_HEADER, type Origin, parseMessageId } from '../../shared/bus/message-id.js';
import type { Database } from '../../shared/database/database.js';
import type { Failure } from '../../shared/database/record-failures.js';
import type { Attempt } from './attempt.js';
import { withoutDeadLetters } from './sql/without-dead-letters.js';

/** A message that comes for the third time has been in the hands of two writers that died. */
const SUSPECT_DELIVERY = 3;
const SUSPECT_REASON = 'The writer stopped more than once while it held the event.';

/** Reads the reply subject, whose tail is deliveries, stream and consumer sequence, nanoseconds and pending messages. */
function readDelivery(reply: string): { count: number; storedAt: number } {
  const tokens = reply.split('.');
  const first = tokens.length === 9 ? 4 : 6;
  return { count: Number(tokens[first]), storedAt: Number(tokens[first + 3]) / 1e6 };
}

/** JetStream stores whatever headers a publisher sent, and the client throws on reading malformed ones. */
function readOrigin(message: Msg): Origin | undefined {
  try {
    return parseMessageId(message.headers?.get(MESSAGE_ID_HEADER) ?? '');
  } catch {
    return undefined;
  }
}

/** Messages from the stream, sorted by what is to be done with them. */
export interface Batch {
  attempts: Attempt[];
  /** To be stored untouched, for the retries to take one by one. */
  suspects: Failure[];
  /** The outbox rows among all of them. */
  origins: Origin[];
}

/** Reads the envelopes of messages from the stream. It runs no catalog entry. */
export async function readBatch(database: Database, messages: Msg[], maxDeliver: number): Promise<Batch> {
  const batch: Batch = { attempts: [], suspects: [], origins: [] };
  const suspectDelivery = Math.max(Math.min(SUSPECT_DELIVERY, maxDeliver), 2);
  for (const delivered of messages) {
    const message = readMessage(delivered.subject, delivered.data);
    const origin = readOrigin(delivered);
    const { count, storedAt } = readDelivery(delivered.reply as string);
    if (origin) batch.origins.push(origin);
    const troubled = count >= suspectDelivery || (origin?.passed ?? 0) >= SUSPECT_DELIVERY - 1;
    if (troubled && 'data' in message) {
      batch.suspects.push({ message, reason: SUSPECT_REASON, attempts: 0, retryIn: 0, suspect: true });
    } else {
      batch.attempts.push({ message, number: 1, publishedAt: origin?.createdAt ?? storedAt });
    }
  }
  // Writing is a no-op for every finished event, but even rendering a dead letter again could kill the writer.
  return { ...batch, attempts: await withoutDeadLetters(database, batch.attempts) };
}
