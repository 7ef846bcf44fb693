/** How many rows were marked, and the `read_at` that they all got, in UTC. */
export interface MarkAllReadRow {
  count: number;
  read_at: string;
}

/**
 * Marks as read a recipient's shown rows that pass the filters. A null filter passes every row.
 *
 * In psql: `PREPARE q AS ...; EXECUTE q('account', '7', '{"categories": ["sync"]}');`
 */
export const MARK_ALL_READ = `
  WITH turn AS MATERIALIZED (
    -- Two such updates of one inbox could lock its rows in opposite orders, so they take turns, also across replicas.
    -- The clock is read after the lock, so no two get the same time, and undo can find the rows by it.
    SELECT clock_timestamp() AS marked_at FROM pg_advisory_xact_lock(hashtext('belfry.read-all.' || $1), hashtext($2))
  ), marked AS (
    UPDATE tb_notification SET is_read = true, read_at = (SELECT marked_at FROM turn)
    FROM json_to_record($3) AS asked (
      categories text[], types text[], severities text[], threads bigint[], up_to_id bigint, as_of belfry_as_of
    )
    WHERE recipient_kind = $1 AND recipient_id = $2 AND NOT is_read AND (expires_at IS NULL OR expires_at > now())
      AND (categories IS NULL OR category = ANY (categories))
      AND (types IS NULL OR type = ANY (types))
      AND (severities IS NULL OR severity = ANY (severities))
      AND (threads IS NULL OR thread = ANY (threads))
      AND (up_to_id IS NULL OR id <= up_to_id)
      AND belfry_committed_by(as_of, created_xid, created_at)
      -- This is checked once, before any row is locked.
      AND EXISTS (SELECT FROM turn)
    RETURNING 1
  )
  SELECT (SELECT count(*)::int FROM marked), to_json(marked_at AT TIME ZONE 'UTC') AS read_at FROM turn`;
