import type { Whereabouts } from '../catalog/interpret.js';
import { ERASED_VERSION } from '../contract/constants.js';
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
  /** Its page, tenant and people, as far as its entry can tell. */
  about?: Whereabouts | undefined;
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
        -- An earlier attempt may have known more, as when the entry has left the catalog since.
        target_type = coalesce(excluded.target_type, known.target_type),
        target_id = coalesce(excluded.target_id, known.target_id), tenant = coalesce(excluded.tenant, known.tenant)
      -- A finished event keeps its outcome, and a repeat neither resets nor speeds up the retries.
      WHERE ${IS_UNFINISHED} AND known.attempts < excluded.attempts
    RETURNING event_id, type, outcome, attempts, reason
  ), audited AS (
    INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
    SELECT 'event.dead_lettered', event_id, type, $2, jsonb_build_object('reason', reason, 'attempts', attempts)
    FROM recorded WHERE outcome = 'dead_letter'
  )
  SELECT * FROM recorded`;

const PEOPLE_AT_ONCE = 5000;

const RECORD_PEOPLE = `
  INSERT INTO tb_skipped_recipient (recipient_kind, recipient_id, event_id, reason)
  SELECT kind, id, event_id, 'failed' FROM json_to_recordset($1) AS named (kind text, id text, event_id text)
  -- An erasure waits for this lock's holders.
  WHERE (SELECT belfry_begin_write()) AND NOT EXISTS (
    SELECT FROM tb_directory_recipient WHERE (kind, id) = (named.kind, named.id) AND version = ${ERASED_VERSION} OFFSET 0)
  ON CONFLICT DO NOTHING`;

/** Notes whom each event names at its first failure, so that a trace of the person finds it. */
async function recordPeople(database: Queryable, failures: Failure[]): Promise<void> {
  const named = failures.flatMap(({ message: { event_id }, attempts, about }) => {
    if (!about || attempts > 1) return [];
    return [
      ...about.audience.accounts.map((id) => ({ kind: 'account', id, event_id })),
      ...about.audience.customers.map((id) => ({ kind: 'personal_customer', id, event_id })),
    ];
  });
  for (let first = 0; first < named.length; first += PEOPLE_AT_ONCE) {
    await database.query(RECORD_PEOPLE, [JSON.stringify(named.slice(first, first + PEOPLE_AT_ONCE))]);
  }
}

/** Stores failed events with their bytes, audits the dead letters, and logs each first and each final failure. */
export async function recordFailures(
  database: Queryable,
  service: { name: string; log: Logger },
  failures: Failure[],
): Promise<RecordedFailure[]> {
  if (failures.length === 0) return [];
  const rows = failures.map(({ message, published, reason, attempts, retryIn, suspect, about }) => ({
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
    target_type: about?.ref_type,
    target_id: about?.ref_id ?? about?.ref_key,
    tenant: about?.tenant,
  }));
  await recordPeople(database, failures);
  const recorded = await database.query<RecordedFailure>(RECORD_FAILURES, [JSON.stringify(rows), service.name]);
  const thrown = new Map(failures.map((failure) => [failure.message.event_id, failure.thrown]));
  for (const failure of recorded) {
    const fields = { ...failure, thrown: thrown.get(failure.event_id) };
    if (failure.outcome === 'dead_letter') service.log.error(fields, 'the event is a dead letter');
    else if (failure.attempts <= 1) service.log.warn(fields, 'the event failed and will be retried');
  }
  return recorded;
}
