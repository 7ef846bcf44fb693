PREPARE q AS
WITH turn AS MATERIALIZED (
  -- Two such updates of one inbox could lock its rows in opposite orders, so they take turns, also across replicas.
  -- The clock is read after the lock, so no two get the same time, and undo can find the rows by it.
  SELECT clock_timestamp() AS marked_at FROM pg_advisory_xact_lock(hashtext('belfry.read-all.' || $1), hashtext($3))
), changed AS (
  UPDATE tb_notification own SET is_read = false, read_at = NULL
  FROM (SELECT $1::text AS kind, (SELECT $2::text[]) AS visible, $3::text AS recipient) input
  WHERE own.recipient_kind = kind AND own.recipient_id = recipient AND (visible IS NULL OR own.category = ANY (visible))
    AND own.is_read AND own.read_at = $4
    -- This is checked once, before any row is locked.
    AND EXISTS (SELECT FROM turn)
  RETURNING 1
)
SELECT count(*)::int FROM changed;

BEGIN;
EXECUTE q('account', NULL, '7', '2027-01-02T03:04:05.678901Z');
ROLLBACK;
DEALLOCATE q;
