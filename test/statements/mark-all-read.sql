PREPARE q AS
WITH turn AS MATERIALIZED (
  -- Two such updates of one inbox could lock its rows in opposite orders, so they take turns, also across replicas.
  -- The clock is read after the lock, so no two get the same time, and undo can find the rows by it.
  SELECT clock_timestamp() AS marked_at FROM pg_advisory_xact_lock(hashtext('belfry.read-all.' || $1), hashtext($3))
), marked AS (
  UPDATE tb_notification own SET is_read = true, read_at = (SELECT marked_at FROM turn)
  FROM (SELECT $1::text AS kind, (SELECT $2::text[]) AS visible, $3::text AS recipient) input,
    json_to_record($4) AS asked (
      category text[], type text, severity text, thread bigint, as_of belfry_as_of, up_to_id bigint
    )
  WHERE own.recipient_kind = kind AND own.recipient_id = recipient
    AND NOT own.is_read
    AND (own.expires_at IS NULL OR own.expires_at > now()) AND (visible IS NULL OR own.category = ANY (visible))
    AND (asked.category IS NULL OR own.category = ANY (asked.category))
    AND (asked.type IS NULL OR own.type = asked.type)
    AND (asked.severity IS NULL OR own.severity = asked.severity)
    AND (asked.thread IS NULL OR own.thread = asked.thread)
    AND (belfry_committed_by(asked.as_of, own.created_xid, own.created_at))
    AND (asked.up_to_id IS NULL OR own.id <= asked.up_to_id)
    -- This is checked once, before any row is locked.
    AND EXISTS (SELECT FROM turn)
  RETURNING 1
)
SELECT (SELECT count(*)::int FROM marked), to_json(marked_at AT TIME ZONE 'UTC') AS read_at FROM turn;

BEGIN;
EXECUTE q('account', NULL, '7', '{"category": ["sync"]}');
ROLLBACK;
DEALLOCATE q;
