PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::text[] AS tenants,
    $5::bigint[] AS ids
)
-- Imported rows may say "none" with an empty string.
SELECT ref_type, nullif(ref_id, '') AS ref_id, nullif(ref_key, '') AS ref_key, tenant
FROM input CROSS JOIN unnest(recipients, tenants, ids) WITH ORDINALITY AS batch (recipient, held_to, row_id, position)
LEFT JOIN LATERAL (
  SELECT ref_type, ref_id, ref_key, tenant
  FROM tb_notification own WHERE own.id = ANY (ARRAY[row_id])
    AND (own.recipient_kind, own.recipient_id) IS NOT DISTINCT FROM (kind, recipient)
    AND (visible IS NULL OR own.category = ANY (visible))
    AND (held_to IS NULL OR own.tenant IS NULL OR own.tenant = held_to)
    AND (own.expires_at IS NULL OR own.expires_at > now())
  ORDER BY own.id
) own ON true
ORDER BY position;

BEGIN;
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL enable_seqscan = off;
EXECUTE q('account', NULL, '{7,8}', NULL, '{1001,1002}');
ROLLBACK;
DEALLOCATE q;
