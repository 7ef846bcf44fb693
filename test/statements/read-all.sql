PREPARE q AS
WITH turn AS MATERIALIZED (
  -- Two such updates of one inbox could lock its rows in opposite orders, so they take turns, also across replicas.
  -- The clock is read after the lock, so no two get the same time, and undo can find the rows by it.
  SELECT clock_timestamp() AS marked_at FROM pg_advisory_xact_lock(hashtext('belfry.read-all.' || $1), hashtext($3))
), marked AS (
  UPDATE tb_notification own SET is_read = true, read_at = CASE WHEN own.is_read THEN own.read_at ELSE (SELECT marked_at FROM turn) END
  FROM (SELECT $1::text AS kind, (SELECT $2::text[]) AS visible, $3::text AS recipient, $4::text AS held_to) input,
    json_to_record($5) AS asked (
    category text[], type text, severity text, is_read boolean, archived boolean, tenant text, ref_type text, ref_id text[], thread bigint, as_of belfry_as_of, up_to_id bigint, q text[]
  )
  WHERE own.recipient_kind = kind AND own.recipient_id = recipient
    AND NOT own.is_read
    AND (own.expires_at IS NULL OR own.expires_at > now())
    AND (visible IS NULL OR own.category = ANY (visible))
    AND (held_to IS NULL OR own.tenant IS NULL OR own.tenant = held_to)
    AND (asked.category IS NULL OR own.category = ANY (asked.category))
    AND (asked.type IS NULL OR own.type = asked.type)
    AND (asked.severity IS NULL OR own.severity = asked.severity)
    AND (asked.is_read IS NULL OR own.is_read = asked.is_read)
    AND ((own.archived_at IS NOT NULL AND own.is_read) = (asked.archived IS TRUE))
    AND (asked.tenant IS NULL OR own.tenant IS NULL OR own.tenant = asked.tenant)
    AND (asked.ref_type IS NULL OR own.ref_type = asked.ref_type)
    AND (asked.ref_id IS NULL OR own.ref_id = ANY (asked.ref_id) OR own.ref_key = ANY (asked.ref_id))
    AND (asked.thread IS NULL OR own.thread = asked.thread)
    AND (belfry_committed_by(asked.as_of, own.created_xid, own.created_at))
    AND (asked.up_to_id IS NULL OR own.id <= asked.up_to_id)
    AND (asked.q IS NULL OR (own.title || ' ' || own.body) COLLATE "C" ~ ALL (asked.q))
    -- This is checked once, before any row is locked.
    AND EXISTS (SELECT FROM turn)
  RETURNING 1
)
SELECT (SELECT count(*)::int FROM marked), to_json(marked_at AT TIME ZONE 'UTC') AS marked_at FROM turn;

BEGIN;
EXECUTE q('account', NULL, '7', NULL, '{"category": ["sync"]}');
ROLLBACK;
DEALLOCATE q;
