PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::text[] AS tenants,
    $5::int AS max_rows, $6::json[] AS requests, belfry_origin() AS origin, pg_current_snapshot() AS snapshot,
    to_json(clock_timestamp() AT TIME ZONE 'UTC') AS taken_at
)
SELECT origin, snapshot, taken_at, answer.*
FROM input CROSS JOIN unnest(recipients, tenants, requests) WITH ORDINALITY AS batch (recipient, held_to, request, position),
json_to_record(request) AS asked (
  category text[], is_read boolean, archived boolean, tenant text,
  threaded boolean, since belfry_as_of, first_page belfry_as_of,
  size int, skip bigint, after_at timestamptz, after_id bigint
),
LATERAL (
  WITH threads AS MATERIALIZED (
    -- The rows that stand alone are one group too.
    SELECT thread, count(*) AS scanned, count(*) FILTER (WHERE listed AND NOT is_read) AS unread,
    count(*) FILTER (WHERE listed IS NOT NULL AND NOT is_read) AS on_badge,
      coalesce(max(CASE severity::"char" WHEN 'i' THEN 1 WHEN 'w' THEN 2 WHEN 'e' THEN 3 WHEN 'c' THEN 4 END)
        FILTER (WHERE thread IS NOT NULL AND severity::"char" <> 'i' AND listed AND NOT is_read), 1) AS rank,
      count(*) FILTER (WHERE listed) AS count, max(created_at) FILTER (WHERE listed) AS listed_at,
      max(id) FILTER (WHERE listed) AS highest_id,
      array_agg(created_at) FILTER (WHERE thread IS NULL AND listed) AS listed_times,
      array_agg(id) FILTER (WHERE thread IS NULL AND listed) AS listed_ids
    FROM (
      SELECT created_at, id, is_read, severity, thread,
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
    GROUP BY thread
  ), keys AS (
    SELECT *, row_number() OVER () AS place FROM (
      SELECT * FROM (
        -- A thread's newest row stands for it.
        SELECT
          listed_at AS created_at, item_id AS id,
          item_id, thread, count, unread, rank
        FROM threads, LATERAL (SELECT highest_id AS item_id OFFSET 0) newest
        WHERE thread IS NOT NULL AND count > 0
        UNION ALL
        SELECT unnest(listed_times), unnest(listed_ids), unnest(listed_ids), NULL, NULL, NULL, NULL
        FROM threads WHERE thread IS NULL
      ) candidates
      WHERE (created_at, id) < (after_at, after_id)
      -- One key more than the page holds tells whether another page follows.
      ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
    ) ordered
  )
  SELECT tally.*, page.*
  FROM (
    SELECT sum(scanned) = max_rows AS large, coalesce(sum(unread), 0)::int AS unread,
    coalesce(sum(on_badge), 0)::int AS unread_count,
      coalesce(sum(CASE WHEN thread IS NULL THEN count ELSE least(count, 1) END), 0)::int AS total,
      EXISTS (
        SELECT FROM keys WHERE keys.thread IS NOT NULL AND keys.created_at <> (
          SELECT own.created_at
          FROM tb_notification own WHERE own.id = ANY (ARRAY[keys.item_id])
          ORDER BY own.id
        )
      ) AS out_of_order
    FROM threads
  ) tally, (
    SELECT string_agg((
        SELECT concat(
          '{"id":', coalesce('"' || id || '"', 'null'),
          ',"category":', coalesce(to_json(category)::text, 'null'),
          ',"type":', coalesce(to_json(type)::text, 'null'),
          ',"severity":', coalesce(to_json(CASE WHEN keys.unread > 0 THEN ('{info,warning,error,critical}'::text[])[keys.rank] ELSE severity END)::text, 'null'),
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
          CASE WHEN keys.thread IS NOT NULL
            THEN format(',"thread":{"key":"%s","count":%s,"unread":%s}', to_hex(keys.thread), keys.count, keys.unread)
            WHEN threaded THEN ',"thread":null' END,
          '}')
        FROM tb_notification own WHERE own.id = ANY (ARRAY[keys.item_id])
        ORDER BY own.id
      ), ',') FILTER (WHERE place <= size) AS items,
      count(*) > size AS has_more,
      to_json(min(created_at) FILTER (WHERE place = size) AT TIME ZONE 'UTC') AS last_at,
      min(id) FILTER (WHERE place = size) AS last_id
    FROM keys
  ) page
) answer
ORDER BY position;

BEGIN;
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL enable_seqscan = off;
EXECUTE q('account', NULL, '{7}', NULL, 2000, ARRAY['{"threaded": true, "size": 20, "skip": 0, "after_at": "infinity", "after_id": 0}'::json]);
ROLLBACK;
DEALLOCATE q;
