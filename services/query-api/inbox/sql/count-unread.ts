import { prepared } from '../../../../shared/postgres/client/database.js';

/** One recipient's badge. If `large`, the count stopped early and means nothing. */
export interface CountRow {
  large: boolean | null;
  count: number;
}

/**
 * Counts the unread rows of each recipient, from the unread index alone.
 *
 * In psql: `PREPARE q AS ...; EXECUTE q('account', NULL, '{7,8}', 2000);`
 */
export const COUNT_UNREAD = prepared(`
  -- MATERIALIZED hides the values from the planner, which then keeps one plan. It would otherwise plan again for every
  -- small batch, at more than the cost of running it. The other statements in this folder begin the same way.
  WITH input AS MATERIALIZED (
    -- A null for visible means every category, and a null for max_rows means no limit.
    SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::int AS max_rows
  )
  SELECT tally.*
  FROM input, unnest(recipients) WITH ORDINALITY AS batch (recipient, position),
  LATERAL (
    SELECT count(*) = max_rows AS large,
      count(*) FILTER (
        WHERE (expires_at IS NULL OR expires_at > now()) AND (visible IS NULL OR category = ANY (visible))
      )::int AS count
    FROM (
      SELECT category, expires_at FROM tb_notification
      WHERE recipient_kind = kind AND recipient_id = recipient AND NOT is_read
      -- The order of ix_notification_unread, so that no other plan is cheaper.
      ORDER BY created_at DESC LIMIT max_rows
    ) unread
  ) tally
  ORDER BY position`);
