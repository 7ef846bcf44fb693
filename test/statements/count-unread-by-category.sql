PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients,
    $4::int AS max_rows
)
SELECT tally.*
FROM input CROSS JOIN unnest(recipients) WITH ORDINALITY AS batch (recipient, position),
LATERAL (
  SELECT sum(scanned) = max_rows AS large,
    json_object_agg(own.category, counted) FILTER (WHERE (visible IS NULL OR own.category = ANY (visible))) AS counts
  FROM (
    SELECT category, count(*) AS scanned, count(*) FILTER (WHERE counted) AS counted
    FROM (
      SELECT own.category, (own.expires_at IS NULL OR own.expires_at > now()) AS counted
      FROM tb_notification own WHERE own.recipient_kind = kind AND own.recipient_id = recipient AND NOT own.is_read
      -- The order of ix_notification_unread, so that no other plan is cheaper.
      ORDER BY created_at DESC LIMIT max_rows
    ) unread
    GROUP BY category
  ) own
) tally
ORDER BY position;

BEGIN;
EXECUTE q('account', NULL, '{7,8}', 2000);
ROLLBACK;
DEALLOCATE q;
