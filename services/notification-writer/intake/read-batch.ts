import { isSystemType } from '../../../shared/catalog/interpret.js';
import { readMessage } from '../../../shared/contract/message.js';
import type { Origin } from '../../../shared/outbox/message-id.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { Failure } from '../../../shared/postgres/record-failures.js';
import type { Attempt } from '../attempt.js';
import { withoutDeadLetters } from '../sql/without-dead-letters.js';
import type { Delivery } from './delivery.js';

/** A message that comes for the third time was held by two writers that ended, perhaps because of it. */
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
export async function readBatch(database: Queryable, deliveries: Delivery[], maxAttempts: number): Promise<Batch> {
  const batch: Batch = { attempts: [], suspects: [], origins: [] };
  const suspectDelivery = Math.max(Math.min(SUSPECT_DELIVERY, maxAttempts), 2);
  for (const { subject, payload, count, published, origin } of deliveries) {
    const message = readMessage(subject, payload);
    if (origin) batch.origins.push(origin);
    const keepsComing = count >= suspectDelivery || (origin?.skips ?? 0) >= SUSPECT_DELIVERY - 1;
    // Only a catalog entry can kill the writer, and a directory event that was set aside would lose its turn.
    if (keepsComing && 'data' in message && !isSystemType(message.type)) {
      batch.suspects.push({ message, published, reason: SUSPECT_REASON, attempts: 0, retryIn: 0, suspect: true });
    } else {
      batch.attempts.push({ message, number: 1, published });
    }
  }
  // Writing is a no-op for every finished event, but even rendering a dead letter again could kill the writer.
  return { ...batch, attempts: await withoutDeadLetters(database, batch.attempts) };
}
