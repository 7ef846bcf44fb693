import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { DirectoryEvent } from '../attempt.js';
import { deadlineFor } from '../lease.js';
import { FINISH_RETRY, type Finished, finishedIn, outcomeFields, WAS_RECORDED } from './outcome.js';

// The highest version wins, and then the one that was published last. Release 0.1.0 recorded no time of publishing.
const IS_NEWER = `(excluded.version, excluded.published_at, excluded.published_seq)
  > (known.version, coalesce(known.published_at, '-infinity'), coalesce(known.published_seq, 0))`;

const CHANGE_DIRECTORY = `
  WITH change AS MATERIALIZED (
    SELECT *, least(to_timestamp(published_ms / 1000), taken_at) AS published_at FROM json_to_recordset($1) AS change (
      is_first boolean, taken_at timestamptz, unusable text[], reason text,
      n int, event_id text, digest uuid, type text, attempts int, published_ms float, published_seq bigint,
      kind text, recipient_kind text, id text, version bigint, enabled boolean, deleted boolean, roles text[],
      locale text, time_zone text, primary_account_id text, salesperson_id text, "group" text, member boolean
    )
  ), recorded AS (
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, reason, published_at, published_seq)
    SELECT event_id, digest, type, 'delivered', attempts, reason, published_at, published_seq
    FROM change WHERE is_first
    -- Rows are locked in key order, here and below, so a writer and one that it has replaced cannot deadlock.
    ORDER BY event_id COLLATE "C", digest
    ON CONFLICT (event_id, digest) DO UPDATE
      SET ${FINISH_RETRY}, published_at = excluded.published_at, published_seq = excluded.published_seq
      -- A change that is published again counts again, since another may have come in between. A redelivery does not,
      -- and neither does the same outbox row, which may have a later time when the relay publishes it again.
      WHERE known.outcome = 'retrying' OR known.outcome = 'delivered'
        AND excluded.published_seq IS DISTINCT FROM known.published_seq
        AND (excluded.published_at, excluded.published_seq)
          > (coalesce(known.published_at, known.recorded_at), coalesce(known.published_seq, 0))
    RETURNING event_id, digest
  ), fresh AS (
    SELECT * FROM change WHERE ${WAS_RECORDED}
  ), latest AS (
    SELECT DISTINCT ON (kind COLLATE "C", "group" COLLATE "C", recipient_kind COLLATE "C", id COLLATE "C") * FROM fresh
    ORDER BY kind COLLATE "C", "group" COLLATE "C", recipient_kind COLLATE "C", id COLLATE "C",
      version DESC, published_at DESC, published_seq DESC
  ), recipients AS (
    INSERT INTO tb_directory_recipient AS known
      (kind, id, version, enabled, deleted, roles, locale, time_zone, unusable, published_at, published_seq)
    SELECT recipient_kind, id, version, enabled, deleted, roles, locale, time_zone, unusable, published_at, published_seq
    FROM latest WHERE kind = 'recipient'
    ON CONFLICT (kind, id) DO UPDATE
      SET version = excluded.version, enabled = excluded.enabled, deleted = excluded.deleted, roles = excluded.roles,
        locale = excluded.locale, time_zone = excluded.time_zone, unusable = excluded.unusable,
        published_at = excluded.published_at, published_seq = excluded.published_seq, updated_at = now()
      WHERE ${IS_NEWER}
  ), shops AS (
    INSERT INTO tb_directory_shop AS known
      (id, version, primary_account_id, salesperson_id, deleted, published_at, published_seq)
    SELECT id, version, primary_account_id, salesperson_id, deleted, published_at, published_seq
    FROM latest WHERE kind = 'shop'
    ON CONFLICT (id) DO UPDATE
      SET version = excluded.version, primary_account_id = excluded.primary_account_id,
        salesperson_id = excluded.salesperson_id, deleted = excluded.deleted,
        published_at = excluded.published_at, published_seq = excluded.published_seq, updated_at = now()
      WHERE ${IS_NEWER}
  ), members AS (
    -- The members of roles and shops follow the two tables above, through triggers.
    INSERT INTO tb_directory_member AS known (group_key, kind, id, member, version, published_at, published_seq)
    SELECT 'group:' || "group", recipient_kind, id, member, version, published_at, published_seq
    FROM latest WHERE kind = 'member'
    ON CONFLICT (group_key, kind, id) DO UPDATE
      SET member = excluded.member, version = excluded.version,
        published_at = excluded.published_at, published_seq = excluded.published_seq
      WHERE ${IS_NEWER}
  )
  SELECT json_agg(n) AS delivered FROM fresh WHERE is_first`;

/** What an event's trace says of all its changes. */
function reasonOf(changes: DirectoryEvent['changes']): string | undefined {
  const reasons = new Set(changes.flatMap(({ unusable = [] }) => unusable.map(({ reason }) => reason)));
  return reasons.size > 0 ? `Applied without what is unusable: ${[...reasons].join(' ')}` : undefined;
}

/** Records directory events, and applies those that are newer than what the directory has. */
export async function changeDirectory(database: Queryable, events: DirectoryEvent[]): Promise<Finished> {
  const rows = events.flatMap(({ attempt, changes }, n) =>
    changes.map((change, index) => {
      const row: Record<string, unknown> = Object.assign(outcomeFields(attempt, n), change);
      row.is_first = index === 0;
      if (index === 0) row.reason = reasonOf(changes);
      if (change.unusable) row.unusable = change.unusable.map(({ reason }) => reason);
      return row;
    }),
  );
  return finishedIn(await database.query<Finished>(CHANGE_DIRECTORY, [JSON.stringify(rows)], deadlineFor(rows.length)));
}
