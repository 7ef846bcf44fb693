import { prepared } from '../../../../shared/postgres/client/database.js';

/** One recipient's counts, for the categories that have unread rows. If `large`, they stopped early and mean nothing. */
export interface CategoryCountsRow {
  large: boolean | null;
  counts: Record<string, number> | null;
}

/**
 * Counts the unread rows of each recipient by category, from the unread index alone.
 *
 * In psql: `PREPARE q AS ...; EXECUTE q('account', NULL, '{7,8}', 2000);`
 */
export const COUNT_UNREAD_BY_CATEGORY = prepared(`
  WITH input AS MATERIALIZED (
    SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::int AS max_rows
  )
  SELECT tally.*
  FROM input, unnest(recipients) WITH ORDINALITY AS batch (recipient, position),
  LATERAL (
    SELECT sum(scanned) = max_rows AS large,
      json_object_agg(category, shown) FILTER (WHERE visible IS NULL OR category = ANY (visible)) AS counts
    FROM (
      SELECT category, count(*) AS scanned, count(*) FILTER (WHERE expires_at IS NULL OR expires_at > now()) AS shown
      FROM (
        SELECT category, expires_at FROM tb_notification
        WHERE recipient_kind = kind AND recipient_id = recipient AND NOT is_read
        -- The order of ix_notification_unread, so that no other plan is cheaper.
        ORDER BY created_at DESC LIMIT max_rows
      ) unread
      GROUP BY category
    ) by_category
  ) tally
  ORDER BY position`);
