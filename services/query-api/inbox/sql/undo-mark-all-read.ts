/**
 * Makes unread again the rows of a recipient that one read-all marked. A row that has been marked unread and read again
 * since then has another `read_at`, and stays read.
 *
 * In psql: `PREPARE q AS ...; EXECUTE q('account', NULL, '7', '2027-01-02T03:04:05.678901Z');`
 */
export const UNDO_MARK_ALL_READ = `
  WITH turn AS MATERIALIZED (
    -- The lock of read-all, for the same reason.
    SELECT FROM pg_advisory_xact_lock(hashtext('belfry.read-all.' || $1), hashtext($3))
  ), changed AS (
    UPDATE tb_notification SET is_read = false, read_at = NULL
    WHERE recipient_kind = $1 AND recipient_id = $3 AND ($2::text[] IS NULL OR category = ANY ($2))
      AND is_read AND read_at = $4
      -- This is checked once, before any row is locked.
      AND EXISTS (SELECT FROM turn)
    RETURNING 1
  )
  SELECT count(*)::int FROM changed`;
