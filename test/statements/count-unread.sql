PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::text[] AS tenants,
    $5::int AS max_rows
)
SELECT tally.*
FROM input CROSS JOIN unnest(recipients, tenants) WITH ORDINALITY AS batch (recipient, held_to, position),
LATERAL (
  SELECT count(*) = max_rows AS large, count(*) FILTER (WHERE counted)::int AS count
  FROM (
    SELECT (own.expires_at IS NULL OR own.expires_at > now())
      AND (visible IS NULL OR own.category = ANY (visible))
      AND (held_to IS NULL OR own.tenant IS NULL OR own.tenant = held_to) AS counted
    FROM tb_notification own WHERE own.recipient_kind = kind AND own.recipient_id = recipient AND NOT own.is_read
    -- The order of ix_notification_unread, so that no other plan is cheaper.
    ORDER BY created_at DESC LIMIT max_rows
  ) unread
) tally
ORDER BY position;

BEGIN;
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL enable_seqscan = off;
EXECUTE q('account', NULL, '{7,8}', NULL, 2000);
ROLLBACK;
DEALLOCATE q;
