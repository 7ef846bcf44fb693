import { readMessage } from '../../shared/bus/message.js';
import type { Origin } from '../../shared/bus/message-id.js';
import type { Database } from '../../shared/database/database.js';
import type { Failure } from '../../shared/database/record-failures.js';
import type { Attempt } from './attempt.js';
import type { Delivery } from './delivery.js';
import { withoutDeadLetters } from './sql/without-dead-letters.js';

/** A message that comes for the third time has been in the hands of two writers that died. */
const SUSPECT_DELIVERY = 3;
const SUSPECT_REASON = 'The writer stopped more than once while it held the event.';

/** Messages from the stream, sorted by what is to be done with them. */
export interface Batch {
  attempts: Attempt[];
  /** To be stored untouched, for the retries to take one by one. */
  suspects: Failure[];
  /** The outbox rows among all of them. */
  origins: Origin[];
}

/** Reads the envelopes of messages from the stream. It runs no catalog entry. */
export async function readBatch(database: Database, deliveries: Delivery[], maxDeliver: number): Promise<Batch> {
  const batch: Batch = { attempts: [], suspects: [], origins: [] };
  const suspectDelivery = Math.max(Math.min(SUSPECT_DELIVERY, maxDeliver), 2);
  for (const { subject, payload, count, publishedAt, origin } of deliveries) {
    const message = readMessage(subject, payload);
    if (origin) batch.origins.push(origin);
    const troubled = count >= suspectDelivery || (origin?.passed ?? 0) >= SUSPECT_DELIVERY - 1;
    if (troubled && 'data' in message) {
      batch.suspects.push({ message, reason: SUSPECT_REASON, attempts: 0, retryIn: 0, suspect: true });
    } else {
      batch.attempts.push({ message, number: 1, publishedAt });
    }
  }
  // Writing is a no-op for every finished event, but even rendering a dead letter again could kill the writer.
  return { ...batch, attempts: await withoutDeadLetters(database, batch.attempts) };
}
