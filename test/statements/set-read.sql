PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients,
    $4::bigint[] AS ids, $5::boolean AS read
), asked AS MATERIALIZED (
  SELECT kind, visible, read, batch.*, (
    SELECT id FROM tb_notification own
    WHERE own.id = row_id
      AND (own.recipient_kind, own.recipient_id) IS NOT DISTINCT FROM (kind, recipient)
      AND (visible IS NULL OR own.category = ANY (visible)) AND is_read <> read
    -- It never waits for a lock, so it can neither deadlock nor hold up the other people in the batch.
    FOR NO KEY UPDATE SKIP LOCKED
  ) AS held_id
  FROM input CROSS JOIN unnest(recipients, ids) WITH ORDINALITY AS batch (recipient, row_id, position)
), changed AS (
  UPDATE tb_notification SET is_read = $5, read_at = CASE WHEN $5 THEN now() END
  WHERE id = ANY (ARRAY(SELECT held_id FROM asked))
)
-- The same search without the lock tells a row that was skipped from one that needs no change.
SELECT held_id IS NULL AND (
  SELECT id FROM tb_notification own
  WHERE own.id = row_id
    AND (own.recipient_kind, own.recipient_id) IS NOT DISTINCT FROM (kind, recipient)
    AND (visible IS NULL OR own.category = ANY (visible)) AND is_read <> read
) IS NOT NULL AS locked
FROM asked
ORDER BY position;

BEGIN;
EXECUTE q('account', NULL, '{7,8}', '{1001,1002}', true);
ROLLBACK;
DEALLOCATE q;
