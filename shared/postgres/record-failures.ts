import type { Message, Published } from '../contract/message.js';
import type { Logger } from '../runtime/log.js';
import type { Queryable } from './client/database.js';

/** An attempt at an event that did not succeed. */
export interface Failure {
  message: Message;
  published?: Published;
  reason: string;
  /** What the catalog entry or the writer threw. Only its stack's frames are logged. */
  thrown?: unknown;
  /** Attempts so far, this one included. */
  attempts: number;
  /** Seconds until the next attempt. Without it, the event is a dead letter. */
  retryIn?: number;
  /** Whether the event may have killed a writer, so that its next attempt must be made alone. */
  suspect?: boolean;
  /** The page that it would lead to and its tenant, if its entry got that far. */
  target?: { type: string | null; id: string | null; tenant: string | null };
}

/** A failure that changed what is known of an event. */
export interface RecordedFailure {
  event_id: string;
  type: string | null;
  outcome: 'retrying' | 'dead_letter';
  attempts: number;
  reason: string;
}

/** SQL: an attempt may change the outcome `known`. An event that waits is left alone until it is due. */
export const IS_UNFINISHED = "(known.outcome = 'retrying' OR known.outcome = 'waiting' AND known.due_at <= now())";

const RECORD_FAILURES = `
  WITH recorded AS (
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, crashes, reason, subject, payload,
      due_at, published_at, published_seq, target_type, target_id, tenant)
    SELECT DISTINCT ON (event_id COLLATE "C", digest)
      event_id, digest, type, CASE WHEN retry_in IS NULL THEN 'dead_letter' ELSE 'retrying' END, attempts, crashes,
      reason, subject, decode(payload, 'base64'), now() + retry_in * interval '1 second',
      to_timestamp(published_at / 1000), published_seq, target_type, target_id, tenant
    FROM json_to_recordset($1) AS failure (
      event_id text, digest uuid, type text, attempts int, crashes int, reason text, subject text, payload text,
      retry_in float, published_at float, published_seq bigint, target_type text, target_id text, tenant text
    )
    -- Rows are locked in key order, so two writers take turns instead of deadlocking. Of repeats, the first counts.
    ORDER BY event_id COLLATE "C", digest, failure.published_at, published_seq
    ON CONFLICT (event_id, digest) DO UPDATE
      SET outcome = excluded.outcome, attempts = excluded.attempts, crashes = excluded.crashes,
        reason = excluded.reason, due_at = excluded.due_at, recorded_at = now(),
        published_at = coalesce(known.published_at, excluded.published_at),
        target_type = excluded.target_type, target_id = excluded.target_id, tenant = excluded.tenant
      -- A finished event keeps its outcome, and a repeat neither resets nor speeds up the retries.
      WHERE ${IS_UNFINISHED} AND known.attempts < excluded.attempts
    RETURNING event_id, type, outcome, attempts, reason
  ), audited AS (
    INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
    SELECT 'event.dead_lettered', event_id, type, $2, jsonb_build_object('reason', reason, 'attempts', attempts)
    FROM recorded WHERE outcome = 'dead_letter'
  )
  SELECT * FROM recorded`;

/** Stores failed events with their bytes, audits the dead letters, and logs each first and each final failure. */
export async function recordFailures(
  database: Queryable,
  service: { name: string; log: Logger },
  failures: Failure[],
): Promise<RecordedFailure[]> {
  if (failures.length === 0) return [];
  const rows = failures.map(({ message, published, reason, attempts, retryIn, suspect, target }) => ({
    event_id: message.event_id,
    digest: message.digest,
    type: message.type,
    subject: message.subject,
    payload: Buffer.from(message.payload).toString('base64'),
    reason: reason.toWellFormed().replaceAll('\0', ''),
    attempts,
    crashes: suspect ? 1 : 0,
    retry_in: retryIn,
    published_at: published?.at,
    published_seq: published?.seq,
    target_type: target?.type,
    target_id: target?.id,
    tenant: target?.tenant,
  }));
  const recorded = await database.query<RecordedFailure>(RECORD_FAILURES, [JSON.stringify(rows), service.name]);
  const thrown = new Map(failures.map((failure) => [failure.message.event_id, failure.thrown]));
  for (const failure of recorded) {
    const fields = { ...failure, thrown: thrown.get(failure.event_id) };
    if (failure.outcome === 'dead_letter') service.log.error(fields, 'the event is a dead letter');
    else if (failure.attempts <= 1) service.log.warn(fields, 'the event failed and will be retried');
  }
  return recorded;
}
