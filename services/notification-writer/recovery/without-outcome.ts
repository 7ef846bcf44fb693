import { type Message, readMessage } from '../../../shared/contract/message.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { Delivery } from '../intake/delivery.js';

// The whole stream passes through this when the consumer is recreated. OFFSET 0 keeps it one index probe an event.
const FIND_WITHOUT_OUTCOME = `
  SELECT min(index)::int - 1 AS index
  FROM unnest($1::text[], $2::uuid[]) WITH ORDINALITY AS message (event_id, digest, index)
  WHERE NOT EXISTS (
    SELECT FROM tb_event_outcome WHERE event_id = message.event_id COLLATE "C" AND digest = message.digest OFFSET 0)
  GROUP BY event_id, digest ORDER BY 1`;

/** An event that the database knows nothing of, and the first message that has it. */
export interface UnknownEvent {
  delivery: Delivery;
  message: Message;
}

/** Finds the events among these messages that have no outcome, not even a retry. */
export async function withoutOutcome(database: Queryable, deliveries: Delivery[]): Promise<UnknownEvent[]> {
  if (deliveries.length === 0) return [];
  const events = deliveries.map((delivery) => ({ delivery, message: readMessage(delivery.subject, delivery.payload) }));
  const values = [events.map(({ message }) => message.event_id), events.map(({ message }) => message.digest)];
  const found = await database.query<{ index: number }>(FIND_WITHOUT_OUTCOME, values);
  return found.map(({ index }) => events[index] as UnknownEvent);
}
