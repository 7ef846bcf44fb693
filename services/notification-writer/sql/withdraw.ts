import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { WithdrawalEvent } from '../attempt.js';
import { deadlineFor } from '../lease.js';
import { type Finished, IS_UNFINISHED, outcomeFields, recordDelivered, WAS_RECORDED } from './outcome.js';

const WITHDRAWALS = `
  SELECT *, to_timestamp(published_ms / 1000) AS published_at FROM json_to_recordset($1) AS withdrawal (
    n int, event_id text, digest uuid, type text, attempts int, published_ms float, published_seq bigint,
    of_event text COLLATE "C", of_type text COLLATE "C", of_target text COLLATE "C"
  )`;

const REMEMBER = `
  WITH withdrawal AS (${WITHDRAWALS}), remembered AS (
    INSERT INTO tb_withdrawal AS known (subject, published_at, published_seq)
    SELECT DISTINCT ON (subject) coalesce('event ' || of_event, 'target ' || of_type || ' ' || of_target) AS subject,
      published_at, published_seq
    FROM withdrawal AS event
    -- A repeat of a finished withdrawal must not hide what was published between the two.
    WHERE ${IS_UNFINISHED}
    ORDER BY subject, published_at DESC, published_seq DESC
    ON CONFLICT (subject) DO UPDATE
      SET published_at = excluded.published_at, published_seq = excluded.published_seq, recorded_at = now()
      WHERE (excluded.published_at, excluded.published_seq) > (known.published_at, known.published_seq)
  )
  SELECT coalesce(sum(recipients), 0)::float AS expected_rows
  FROM tb_event_outcome WHERE event_id = ANY (ARRAY(SELECT of_event FROM withdrawal))`;

const HIDE_ROWS = `
  WITH withdrawal AS MATERIALIZED (${WITHDRAWALS}), recorded AS (${recordDelivered('withdrawal')}
  ), fresh AS MATERIALIZED (
    -- Sub-selects keep each withdrawal an index look-up, however large the planner expects an event to be.
    SELECT *, ARRAY(
      SELECT id FROM tb_notification WHERE event_id = of_event AND withdrawn_at IS NULL
      UNION ALL
      SELECT id FROM tb_notification AS notification
      WHERE coalesce(ref_id, ref_key) COLLATE "C" = of_target AND type = of_type AND withdrawn_at IS NULL
        -- A row and its outcome are written at one instant. An imported row, or one of 0.1.0, has only its own time.
        AND coalesce((
          SELECT bool_or((published_at, published_seq) < (withdrawal.published_at, withdrawal.published_seq))
          FROM tb_event_outcome WHERE event_id = notification.event_id AND recorded_at = notification.created_at
        ), created_at < withdrawal.published_at)
    ) AS row_ids
    FROM withdrawal WHERE ${WAS_RECORDED}
  ), hidden AS (
    -- Readers leave out what has expired, from their indexes alone.
    UPDATE tb_notification SET withdrawn_at = now(), expires_at = least(expires_at, now())
    WHERE id = ANY (ARRAY(SELECT unnest(row_ids) FROM fresh)) AND withdrawn_at IS NULL
  ), audited AS (
    INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
    SELECT 'notification.withdrawn', coalesce(of_event, event_id), of_type, 'notification-writer',
      jsonb_strip_nulls(jsonb_build_object('withdrawal_id', event_id, 'target_id', of_target, 'rows', cardinality(row_ids)))
    FROM fresh
  )
  SELECT coalesce(json_agg(n), '[]') AS delivered, '[]'::json AS no_recipient FROM fresh`;

/**
 * Waits for the writes of notifications that are under way, also those of a writer that has been replaced. They share
 * this lock, through `belfry_withdrawals`. It is released at once, so a writer that freezes here blocks nobody.
 */
export async function awaitEarlierWrites(database: Queryable): Promise<void> {
  await database.query("SELECT pg_advisory_xact_lock(hashtext('belfry.withdrawals'))");
}

/**
 * Withdraws notifications. A write that begins after the first statement sees the withdrawal and hides its own rows;
 * one that began earlier has ended after the second, so the third finds its rows. Only the third gives the withdrawal
 * its outcome, so a writer that dies in between starts over.
 */
export async function withdraw(database: Queryable, events: WithdrawalEvent[]): Promise<Finished> {
  const rows = events.map(({ attempt, withdrawal }, n) => ({
    ...outcomeFields(attempt, n),
    ...('event_id' in withdrawal
      ? { of_event: withdrawal.event_id }
      : { of_type: withdrawal.type, of_target: withdrawal.target_id }),
  }));
  const values = [JSON.stringify(rows)];
  const [remembered] = await database.query<{ expected_rows: number }>(REMEMBER, values);
  await awaitEarlierWrites(database);
  const [finished] = await database.query<Finished>(HIDE_ROWS, values, deadlineFor(remembered?.expected_rows ?? 0));
  return finished as Finished;
}
