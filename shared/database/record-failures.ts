import type { Message } from '../bus/message.js';
import type { Logger } from '../runtime/log.js';
import type { Database } from './database.js';

/** An attempt at an event that did not succeed. */
export interface Failure {
  message: Message;
  reason: string;
  /** Attempts so far, this one included. */
  attempts: number;
  /** Seconds until the next attempt. Without it, the event is a dead letter. */
  retryIn?: number;
  /** Whether the event may have killed a writer, so that its next attempt must be made alone. */
  suspect?: boolean;
}

/** A failure that changed what is known of an event. */
export interface RecordedFailure {
  event_id: string;
  type: string | null;
  outcome: 'retrying' | 'dead_letter';
  attempts: number;
  reason: string;
}

// A finished event keeps its outcome, and a repeat of one that is being retried neither resets nor speeds its retries.
const RECORD_FAILURES = `
  WITH recorded AS (
    INSERT INTO tb_event_outcome AS known
      (event_id, digest, type, outcome, attempts, crashes, reason, subject, payload, due_at)
    SELECT DISTINCT ON (event_id COLLATE "C", digest)
      event_id, digest, type, CASE WHEN retry_in IS NULL THEN 'dead_letter' ELSE 'retrying' END, attempts, crashes,
      reason, subject, decode(payload, 'base64'), now() + retry_in * interval '1 second'
    FROM json_to_recordset($1) AS failure (
      event_id text, digest uuid, type text, attempts int, crashes int, reason text, subject text, payload text,
      retry_in float
    )
    ORDER BY event_id COLLATE "C", digest
    ON CONFLICT (event_id, digest) DO UPDATE
      SET outcome = excluded.outcome, attempts = excluded.attempts, crashes = excluded.crashes,
        reason = excluded.reason, due_at = excluded.due_at, recorded_at = now()
      WHERE known.outcome = 'retrying' AND known.attempts < excluded.attempts
    RETURNING event_id, type, outcome, attempts, reason
  ), audited AS (
    INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
    SELECT 'event.dead_lettered', event_id, type, $2, jsonb_build_object('reason', reason, 'attempts', attempts)
    FROM recorded WHERE outcome = 'dead_letter'
  )
  SELECT * FROM recorded`;

/** Stores failed events with their bytes, audits the dead letters, and logs each first and each final failure. */
export async function recordFailures(
  database: Database,
  service: { name: string; log: Logger },
  failures: Failure[],
): Promise<RecordedFailure[]> {
  if (failures.length === 0) return [];
  const rows = failures.map(({ message, reason, attempts, retryIn, suspect }) => ({
    event_id: message.event_id,
    digest: message.digest,
    type: message.type,
    subject: message.subject,
    payload: Buffer.from(message.payload).toString('base64'),
    reason: reason.toWellFormed().replaceAll('\0', ''),
    attempts,
    crashes: suspect ? 1 : 0,
    retry_in: retryIn,
  }));
  const recorded = await database.query<RecordedFailure>(RECORD_FAILURES, [JSON.stringify(rows), service.name]);
  for (const failure of recorded) {
    if (failure.outcome === 'dead_letter') service.log.error(failure, 'the event is a dead letter');
    else if (failure.attempts <= 1) service.log.warn(failure, 'the event failed and will be retried');
  }
  return recorded;
}
