PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients,
    $4::bigint[] AS ids
)
-- Imported rows may say "none" with an empty string.
SELECT ref_type, nullif(ref_id, '') AS ref_id, nullif(ref_key, '') AS ref_key
FROM input CROSS JOIN unnest(recipients, ids) WITH ORDINALITY AS batch (recipient, row_id, position)
LEFT JOIN tb_notification own
  ON own.id = row_id
    AND (own.recipient_kind, own.recipient_id) IS NOT DISTINCT FROM (kind, recipient)
    AND (visible IS NULL OR own.category = ANY (visible)) AND (own.expires_at IS NULL OR own.expires_at > now())
ORDER BY position;

BEGIN;
EXECUTE q('account', NULL, '{7,8}', '{1001,1002}');
ROLLBACK;
DEALLOCATE q;
