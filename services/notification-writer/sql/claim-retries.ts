import type { Message } from '../../../shared/bus/message.js';
import type { Database } from '../../../shared/database/database.js';

/** An event whose next attempt is due. */
export interface Retry extends Message {
  /** Attempts that ended. */
  attempts: number;
  /** Attempts in a row that began and never ended. */
  crashes: number;
  /** Why the last one failed. */
  reason: string;
}

// The claim counts as a crash until the attempt's end is recorded. An event with a crash to its name is claimed alone,
// so that if it kills the writer again, no other event shares the blame.
const CLAIM_RETRIES = `
  WITH due AS (
    SELECT event_id, digest, due_at, crashes, octet_length(payload) AS bytes FROM tb_event_outcome
    WHERE outcome = 'retrying' AND due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED
  ), ranked AS (
    SELECT event_id, digest, row_number() OVER queue AS place, max(crashes) OVER queue AS crashes, sum(bytes) OVER queue AS bytes
    FROM due WINDOW queue AS (ORDER BY due_at ROWS UNBOUNDED PRECEDING)
  ), claimed AS (
    UPDATE tb_event_outcome AS known SET crashes = known.crashes + 1, due_at = now() + interval '10 seconds'
    FROM ranked
    WHERE (known.event_id, known.digest) = (ranked.event_id, ranked.digest)
      AND (place = 1 OR ranked.crashes = 0 AND bytes <= 512 * 1024)
    RETURNING known.*, place
  )
  SELECT event_id, encode(uuid_send(digest), 'hex') AS digest, type, subject, payload, reason, attempts,
    crashes - 1 AS crashes
  FROM claimed ORDER BY place`;

/** Leases up to `limit` due events to this writer for ten seconds. */
export function claimRetries(database: Database, limit: number): Promise<Retry[]> {
  return database.query<Retry>(CLAIM_RETRIES, [limit]);
}
