PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients,
    $4::int AS max_rows
)
SELECT tally.*
FROM input CROSS JOIN unnest(recipients) WITH ORDINALITY AS batch (recipient, position),
LATERAL (
  SELECT count(*) = max_rows AS large, count(*) FILTER (WHERE counted)::int AS count
  FROM (
    SELECT (own.expires_at IS NULL OR own.expires_at > now()) AND (visible IS NULL OR own.category = ANY (visible)) AS counted
    FROM tb_notification own WHERE own.recipient_kind = kind AND own.recipient_id = recipient AND NOT own.is_read
    -- The order of ix_notification_unread, so that no other plan is cheaper.
    ORDER BY created_at DESC LIMIT max_rows
  ) unread
) tally
ORDER BY position;

BEGIN;
EXECUTE q('account', NULL, '{7,8}', 2000);
ROLLBACK;
DEALLOCATE q;
