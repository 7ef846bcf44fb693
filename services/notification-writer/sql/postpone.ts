import { onlyRecipientOf } from '../../../shared/audience/recipients.js';
import { ERASED_VERSION, EVENT_SUBJECT_PREFIX } from '../../../shared/contract/constants.js';
import { arrayParameter } from '../../../shared/postgres/client/array-parameter.js';
import { prepared, type Queryable } from '../../../shared/postgres/client/database.js';
import { sql } from '../../../shared/postgres/sql.js';
import type { PostponedEvent } from '../attempt.js';
import { PERSON_ERASED, TENANT_ERASED } from './effects.js';
import { type Finished, finishedIn, WAS_RECORDED } from './outcome.js';

/** Stores events to wait. The events' bytes come as one value, which needs no encoding. */
const POSTPONE = prepared(
  sql`
  WITH event AS MATERIALIZED (
    SELECT *, n::int - 1 AS index, reason IS NULL AS waits,
      substring($1::bytea FROM (sum(bytes) OVER (ROWS UNBOUNDED PRECEDING))::int - bytes + 1 FOR bytes) AS payload
    FROM unnest($2::int[], $3::text[], $4::uuid[], $5::text[], $6::int[], $7::float[], $8::bigint[], $9::float[],
      $10::text[], $11::text[], $12::text[], $13::text[]
    ) WITH ORDINALITY AS given (bytes, event_id, digest, type, attempts, published_ms, published_seq, due_ms,
      target_type, target_id, tenant, only_recipient, n),
      LATERAL (
        SELECT CASE WHEN tenant IN (SELECT tenant FROM tb_erased_tenant) THEN '${TENANT_ERASED}'
          WHEN EXISTS (
            SELECT FROM tb_directory_recipient WHERE version = ${String(ERASED_VERSION)}
              AND kind = split_part(only_recipient, ' ', 1) AND id = substr(only_recipient, strpos(only_recipient, ' ') + 1)
            ORDER BY kind, id OFFSET 0
          ) THEN '${PERSON_ERASED}' END OFFSET 0
      ) AS erasure (reason)
    -- An erasure waits for this lock's holders.
    WHERE (SELECT belfry_begin_write())
  ), recorded AS (
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, attempts, published_at, published_seq,
      target_type, target_id, tenant, outcome, reason, due_at, subject, payload, only_recipient, is_reminder)
    SELECT event_id, digest, type, attempts, to_timestamp(published_ms / 1000), published_seq,
      target_type, target_id, tenant, CASE WHEN waits THEN 'waiting' ELSE 'cancelled' END, reason,
      CASE WHEN waits THEN coalesce(to_timestamp(due_ms / 1000), now()) END,
      CASE WHEN waits THEN '${EVENT_SUBJECT_PREFIX}' || type END, CASE WHEN waits THEN payload END,
      CASE WHEN waits THEN only_recipient END, due_ms IS NOT NULL OR NULL
    FROM event ORDER BY event_id COLLATE "C", digest
    ON CONFLICT (event_id, digest) DO UPDATE
      SET outcome = excluded.outcome, reason = excluded.reason, crashes = 0, recorded_at = now(),
        -- A repeat does not speed up a retry.
        due_at = CASE WHEN excluded.due_at IS NOT NULL THEN greatest(excluded.due_at, known.due_at) END,
        subject = excluded.subject, payload = excluded.payload, only_recipient = excluded.only_recipient,
        target_type = excluded.target_type, target_id = excluded.target_id, tenant = excluded.tenant,
        is_reminder = coalesce(excluded.is_reminder, known.is_reminder)
      -- A bulk or held event may have been given a time while it waited.
      WHERE known.outcome = 'retrying' OR known.outcome = 'waiting' AND known.is_reminder IS NULL AND excluded.is_reminder
    RETURNING event_id, digest
  )
  SELECT json_agg(index) FILTER (WHERE waits) AS waiting, json_agg(index) FILTER (WHERE NOT waits) AS cancelled
  FROM event WHERE ${WAS_RECORDED}`,
  { fixedPlan: true },
);

/** An event's item of each array, from `$2` on. */
const ITEMS: ((event: PostponedEvent) => string | number | null)[] = [
  ({ attempt }) => attempt.message.payload.length,
  ({ attempt }) => attempt.message.event_id,
  ({ attempt }) => attempt.message.digest,
  ({ attempt }) => attempt.message.type,
  ({ attempt }) => attempt.number - 1,
  ({ attempt }) => attempt.published.at,
  ({ attempt }) => attempt.published.seq,
  ({ dueAt }) => dueAt,
  ({ draft }) => draft.ref_type,
  ({ draft }) => draft.ref_id ?? draft.ref_key,
  ({ draft }) => draft.tenant,
  ({ draft }) => onlyRecipientOf(draft.audience),
];

/** Puts events into the waiting room, unless they are there or have finished. No event id may occur twice. */
export function postpone(database: Queryable, events: PostponedEvent[]): Promise<Finished> {
  const payloads = Buffer.concat(events.map(({ attempt }) => attempt.message.payload));
  const arrays = ITEMS.map((item) => arrayParameter(events.map(item)));
  return database.query<Finished>(POSTPONE, [payloads, ...arrays]).then(finishedIn);
}
