import { prepared } from '../../../../shared/postgres/client/database.js';

/** What a notification is about. All null if it is about nothing, is hidden, is someone else's or does not exist. */
export interface Reference {
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
}

/**
 * Finds what one row of each recipient is about.
 *
 * In psql: `PREPARE q AS ...; EXECUTE q('account', NULL, '{7,8}', '{1001,1002}');`
 */
export const FIND_REFERENCE = prepared(`
  WITH input AS MATERIALIZED (
    SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::bigint[] AS ids
  )
  -- Imported rows may say "none" with an empty string.
  SELECT ref_type, nullif(ref_id, '') AS ref_id, nullif(ref_key, '') AS ref_key
  FROM input CROSS JOIN unnest(recipients, ids) WITH ORDINALITY AS batch (recipient, row_id, position)
  -- No index can serve IS NOT DISTINCT FROM, which keeps the plan on the primary key however large the inbox is.
  LEFT JOIN tb_notification ON id = row_id AND (recipient_kind, recipient_id) IS NOT DISTINCT FROM (kind, recipient)
    AND (visible IS NULL OR category = ANY (visible))
    -- A withdrawal ends expires_at, so here and in every other statement this hides withdrawn rows too.
    AND (expires_at IS NULL OR expires_at > now())
  ORDER BY position`);
