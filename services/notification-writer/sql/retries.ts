import type { Message } from '../../../shared/contract/message.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';

/** An event whose next attempt is due. */
export interface Retry extends Message {
  /** Attempts that ended. */
  attempts: number;
  /** How often a writer may have died of it. */
  crashes: number;
  /** Why the last attempt failed. */
  reason: string;
  published_at: number;
  published_seq: number;
}

/** SQL: the end of a claim that is made now. */
const CLAIM_ENDS = "now() + interval '10 seconds'";

const CLAIM_RETRIES = `
  WITH due AS (
    SELECT event_id, digest, due_at, crashes, octet_length(payload) AS bytes FROM tb_event_outcome
    WHERE outcome = 'retrying' AND due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED
  ), ranked AS (
    SELECT event_id, digest, crashes, row_number() OVER queue AS place,
      max(crashes) OVER queue AS crashes_so_far, sum(bytes) OVER queue AS bytes_so_far
    FROM due WINDOW queue AS (ORDER BY due_at ROWS UNBOUNDED PRECEDING)
  ), claimed AS (
    -- An event whose claim runs out becomes a suspect. That alone never makes it a dead letter.
    UPDATE tb_event_outcome AS known SET crashes = greatest(known.crashes, 1), due_at = ${CLAIM_ENDS}
    FROM ranked
    WHERE (known.event_id, known.digest) = (ranked.event_id, ranked.digest)
      -- A suspect is claimed alone, so that if it kills the writer, no other event shares the blame.
      AND (place = 1 OR crashes_so_far = 0 AND bytes_so_far <= 512 * 1024)
    RETURNING known.event_id, known.digest, type, subject, payload, reason, attempts, ranked.crashes, place,
      -- Release 0.1.0 did not record the time of publishing.
      coalesce(published_at, recorded_at) AS published_at, coalesce(published_seq, 0) AS published_seq
  )
  SELECT event_id, encode(uuid_send(digest), 'hex') AS digest, type, subject, payload, reason, attempts, crashes,
    round(extract(epoch FROM published_at) * 1000)::float AS published_at, published_seq::float
  FROM claimed ORDER BY claimed.published_at, published_seq, place`;

/** Leases up to `limit` due events to this writer, and gives them in the order of publishing. */
export function claimRetries(database: Queryable, limit: number): Promise<Retry[]> {
  return database.query<Retry>(CLAIM_RETRIES, [limit]);
}

/** Records how often a writer may have died of an event that is being retried, and renews the claim on it. */
export async function setCrashes(database: Queryable, { event_id, digest }: Message, crashes: number): Promise<void> {
  await database.query(
    `UPDATE tb_event_outcome SET crashes = $3, due_at = ${CLAIM_ENDS}
     WHERE event_id = $1 AND digest = $2 AND outcome = 'retrying'`,
    [event_id, digest, crashes],
  );
}
