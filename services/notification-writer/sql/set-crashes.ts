import type { Message } from '../../../shared/contract/message.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import { CLAIM_ENDS } from './claim-retries.js';

// Renewing the claim keeps other writers from reading a count that is about to be taken back.
const SET_CRASHES = `
  UPDATE tb_event_outcome SET crashes = $3, due_at = ${CLAIM_ENDS}
  WHERE event_id = $1 AND digest = $2 AND outcome = 'retrying'`;

/** Records how often a writer may have died of an event that is being retried. */
export async function setCrashes(database: Queryable, { event_id, digest }: Message, crashes: number): Promise<void> {
  await database.query(SET_CRASHES, [event_id, digest, crashes]);
}
