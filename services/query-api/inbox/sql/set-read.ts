import { prepared } from '../../../../shared/postgres/client/database.js';

/** `locked` means that the row still has to be changed, but another transaction holds it. */
export interface SetReadRow {
  locked: boolean;
}

/**
 * Makes one row of each recipient read or unread, if it is theirs and is not so already.
 *
 * In psql: `PREPARE q AS ...; EXECUTE q('account', NULL, '{7,8}', '{1001,1002}', true);`
 */
export const SET_READ = prepared(`
  WITH input AS MATERIALIZED (
    SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::bigint[] AS ids, $5::boolean AS read
  ), asked AS MATERIALIZED (
    SELECT kind, visible, read, batch.*, (
      SELECT id FROM tb_notification
      -- No index can serve IS NOT DISTINCT FROM, which keeps the plan on the primary key however large the inbox is.
      WHERE id = row_id AND (recipient_kind, recipient_id) IS NOT DISTINCT FROM (kind, recipient)
        AND (visible IS NULL OR category = ANY (visible)) AND is_read <> read
      -- It never waits for a lock, so it can neither deadlock nor hold up the other people in the batch.
      FOR NO KEY UPDATE SKIP LOCKED
    ) AS held_id
    FROM input, unnest(recipients, ids) WITH ORDINALITY AS batch (recipient, row_id, position)
  ), changed AS (
    UPDATE tb_notification SET is_read = $5, read_at = CASE WHEN $5 THEN now() END
    WHERE id = ANY (ARRAY(SELECT held_id FROM asked))
  )
  -- The same search without the lock tells a row that was skipped from one that needs no change.
  SELECT held_id IS NULL AND (
    SELECT id FROM tb_notification
    WHERE id = row_id AND (recipient_kind, recipient_id) IS NOT DISTINCT FROM (kind, recipient)
      AND (visible IS NULL OR category = ANY (visible)) AND is_read <> read
  ) IS NOT NULL AS locked
  FROM asked
  ORDER BY position`);
