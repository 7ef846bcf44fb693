import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { Attempt } from '../attempt.js';

// The sub-select hides the array's length, which keeps the plan on the index and the planning short.
const FIND_DEAD_LETTERS = `
  SELECT encode(uuid_send(digest), 'hex') || event_id AS key FROM tb_event_outcome
  WHERE outcome IN ('dead_letter', 'discarded') AND event_id = ANY (ARRAY(SELECT json_array_elements_text($1)))`;

/** Leaves out the events that have failed for good already. */
export async function withoutDeadLetters(database: Queryable, attempts: Attempt[]): Promise<Attempt[]> {
  const ids = JSON.stringify(attempts.map(({ message }) => message.event_id));
  const dead = new Set((await database.query<{ key: string }>(FIND_DEAD_LETTERS, [ids])).map((row) => row.key));
  return dead.size === 0 ? attempts : attempts.filter(({ message }) => !dead.has(message.digest + message.event_id));
}
