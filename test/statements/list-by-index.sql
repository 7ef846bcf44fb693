PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::text[] AS tenants,
    $5::int AS max_rows, $6::json[] AS requests, belfry_origin() AS origin, pg_current_snapshot() AS snapshot,
    to_json(clock_timestamp() AT TIME ZONE 'UTC') AS taken_at
)
SELECT tally.large, tally.total, tally.unread, tally.unread_count, origin, snapshot, taken_at, page.*
FROM input CROSS JOIN unnest(recipients, tenants, requests) WITH ORDINALITY AS batch (recipient, held_to, request, position),
json_to_record(request) AS asked (
  category text[], is_read boolean, archived boolean, tenant text,
  threaded boolean, since belfry_as_of, first_page belfry_as_of,
  size int, skip bigint, after_at timestamptz, after_id bigint
),

LATERAL (
  -- This also finds the categories, which the catalog may no longer have.
  SELECT sum(scanned) = max_rows AS large, coalesce(sum(unread), 0)::int AS unread,
  coalesce(sum(on_badge), 0)::int AS unread_count,
    coalesce(sum(listed), 0)::int AS total, array_agg(category) AS categories, array_agg(listed) AS counts
  FROM (
    SELECT category, count(*) FILTER (WHERE listed) AS listed,
      count(*) AS scanned, count(*) FILTER (WHERE listed AND NOT is_read) AS unread,
      count(*) FILTER (WHERE listed IS NOT NULL AND NOT is_read) AS on_badge
    FROM (
      SELECT category, is_read,
        CASE WHEN (own.expires_at IS NULL OR own.expires_at > now())
          AND (visible IS NULL OR own.category = ANY (visible))
          AND (held_to IS NULL OR own.tenant IS NULL OR own.tenant = held_to)
          AND (asked.tenant IS NULL OR own.tenant IS NULL OR own.tenant = asked.tenant)
        THEN ((asked.category IS NULL OR own.category = ANY (asked.category))
          AND (asked.is_read IS NULL OR own.is_read = asked.is_read)
          AND ((own.archived_at IS NOT NULL AND own.is_read) = (asked.archived IS TRUE))) IS TRUE END AS listed
      FROM tb_notification own WHERE own.recipient_kind = kind AND own.recipient_id = recipient
      -- The order of ix_notification_category, so that no other plan is cheaper.
      ORDER BY category LIMIT max_rows
    ) own
    GROUP BY category
  ) by_category
) tally,

LATERAL (
  SELECT string_agg((
      SELECT concat(
        '{"id":', coalesce('"' || id || '"', 'null'),
        ',"category":', coalesce(to_json(category)::text, 'null'),
        ',"type":', coalesce(to_json(type)::text, 'null'),
        ',"severity":', coalesce(to_json(severity)::text, 'null'),
        ',"title":', coalesce(to_json(title)::text, 'null'),
        ',"body":', coalesce(to_json(body)::text, 'null'),
        ',"ref_type":', coalesce(to_json(ref_type)::text, 'null'),
        ',"ref_id":', coalesce(to_json(ref_id)::text, 'null'),
        ',"ref_key":', coalesce(to_json(ref_key)::text, 'null'),
        ',"is_read":', coalesce(is_read::text, 'null'),
        ',"read_at":', coalesce('"' || to_char(read_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS') || 'Z"', 'null'),
        ',"created_at":', coalesce('"' || to_char(created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS') || 'Z"', 'null'),
        ',"tenant":' || to_json(tenant)::text,
        ',"details":' || details::text,
        '}')
      FROM tb_notification own WHERE own.id = ANY (ARRAY[keys.id])
      ORDER BY own.id
    ), ',') FILTER (WHERE place <= size) AS items,
    count(*) > size AS has_more,
    to_json(min(created_at) FILTER (WHERE place = size) AT TIME ZONE 'UTC') AS last_at,
    min(id) FILTER (WHERE place = size) AS last_id
  FROM (
    SELECT *, row_number() OVER () AS place FROM (
      SELECT * FROM (
        -- Each category is newest first in its index, so few keys are read and sorted.
        SELECT newest.* FROM unnest(tally.categories, tally.counts) AS wanted (name, listed), LATERAL (
          SELECT created_at, id FROM tb_notification own
          WHERE category = wanted.name AND own.recipient_kind = kind AND own.recipient_id = recipient
            AND (created_at, id) < (after_at, after_id)
            AND (own.expires_at IS NULL OR own.expires_at > now())
            AND (visible IS NULL OR own.category = ANY (visible))
            AND (held_to IS NULL OR own.tenant IS NULL OR own.tenant = held_to)
            AND (asked.category IS NULL OR own.category = ANY (asked.category))
            AND (asked.is_read IS NULL OR own.is_read = asked.is_read)
            AND ((own.archived_at IS NOT NULL AND own.is_read) = (asked.archived IS TRUE))
            AND (asked.tenant IS NULL OR own.tenant IS NULL OR own.tenant = asked.tenant)
          -- It stops at the category's last listed row, and does not search the expired ones behind that.
          ORDER BY created_at DESC, id DESC LIMIT least(skip + size + 1, wanted.listed)
        ) newest
      ) candidates
      WHERE tally.large IS NOT TRUE AND tally.total > skip
      -- One key more than the page holds tells whether another page follows.
      ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
    ) ordered
  ) keys
) page
ORDER BY position;

BEGIN;
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL enable_seqscan = off;
EXECUTE q('account', NULL, '{7}', NULL, 2000, ARRAY['{"threaded": true, "size": 20, "skip": 0, "after_at": "infinity", "after_id": 0}'::json]);
ROLLBACK;
DEALLOCATE q;
