import type { Message } from '../../../shared/bus/message.js';
import type { Database } from '../../../shared/database/database.js';

// The sub-select hides the array's length, which keeps the plan on the index and the planning short.
const FIND_DEAD_LETTERS = `
  SELECT encode(uuid_send(digest), 'hex') || event_id AS key FROM tb_event_outcome
  WHERE outcome IN ('dead_letter', 'discarded') AND event_id = ANY (ARRAY(SELECT json_array_elements_text($1)))`;

/** Tells which of these messages have failed for good already. */
export async function findDeadLetters(database: Database, messages: Message[]): Promise<(message: Message) => boolean> {
  const ids = JSON.stringify(messages.map((message) => message.event_id));
  const keys = new Set((await database.query<{ key: string }>(FIND_DEAD_LETTERS, [ids])).map((row) => row.key));
  return (message) => keys.size > 0 && keys.has(message.digest + message.event_id);
}
