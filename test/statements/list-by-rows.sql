PREPARE q AS
WITH input AS MATERIALIZED (
  SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients,
    $4::int AS max_rows, $5::json[] AS requests, belfry_origin() AS origin, pg_current_snapshot() AS snapshot,
    to_json(clock_timestamp() AT TIME ZONE 'UTC') AS taken_at
)
SELECT inbox.large, origin, snapshot, taken_at, answer.*
FROM input CROSS JOIN unnest(recipients, requests) WITH ORDINALITY AS batch (recipient, request, position),
json_to_record(request) AS asked (
  category text[], type text, severity text, thread bigint, as_of belfry_as_of, is_read boolean,
  threaded boolean, since belfry_as_of, size int, skip bigint, after_at timestamptz, after_id bigint
),

-- Whether the inbox has too many rows for a batch, from ix_notification_category alone. OFFSET 0 has it asked once.
LATERAL (
  SELECT max_rows IS NOT NULL AND EXISTS (
    SELECT FROM tb_notification own WHERE own.recipient_kind = kind AND own.recipient_id = recipient
    ORDER BY category OFFSET max_rows
  ) AS large OFFSET 0
) inbox,

LATERAL (
  WITH shown AS (
    SELECT created_at, id, is_read, CASE WHEN threaded THEN thread END AS thread,
      passes AND (belfry_committed_by(asked.as_of, own.created_xid, own.created_at)) AS listed,
      passes AND NOT belfry_committed_by(since, created_xid, created_at) AS arrived
    FROM (
      -- Only one of these two runs. The first reads ix_notification_unread, and so none of the rows that are read.
      SELECT * FROM tb_notification own
      WHERE asked.is_read IS FALSE AND own.recipient_kind = kind AND own.recipient_id = recipient AND NOT own.is_read
      UNION ALL
      SELECT * FROM tb_notification own
      WHERE asked.is_read IS NOT FALSE AND own.recipient_kind = kind AND own.recipient_id = recipient
    ) own, LATERAL (
      -- What has arrived is counted whatever as_of says.
      SELECT (asked.category IS NULL OR own.category = ANY (asked.category))
        AND (asked.type IS NULL OR own.type = asked.type)
        AND (asked.severity IS NULL OR own.severity = asked.severity)
        AND (asked.thread IS NULL OR own.thread = asked.thread)
        AND (asked.is_read IS NULL OR own.is_read = asked.is_read) AS passes
    ) filters
    WHERE NOT inbox.large AND (own.expires_at IS NULL OR own.expires_at > now()) AND (visible IS NULL OR own.category = ANY (visible))
      -- Unread rows are kept even if they do not pass, so that the badge needs no second scan.
      AND (NOT is_read OR passes)
    -- This has the columns above worked out once, and not for each aggregate below.
    OFFSET 0
  ), threads AS MATERIALIZED (
    -- The rows that stand alone are one group too. The keys go into arrays, which are cheaper to read again than rows.
    SELECT thread, max(created_at) FILTER (WHERE listed) AS newest_at,
      array_agg(created_at) FILTER (WHERE listed) AS times, array_agg(id) FILTER (WHERE listed) AS ids,
      count(*) FILTER (WHERE listed) AS count, count(*) FILTER (WHERE listed AND NOT is_read) AS unread,
      count(*) FILTER (WHERE arrived) AS arrived, count(*) FILTER (WHERE NOT is_read) AS on_badge
    FROM shown GROUP BY thread
  ), keys AS (
    SELECT *, row_number() OVER () AS place FROM (
      SELECT * FROM (
        -- Of a thread's rows with its newest time, the one with the highest id stands for it.
        SELECT newest_at AS created_at, (SELECT max(ids[i]) FROM unnest(array_positions(times, newest_at)) i) AS id,
          thread, count, unread
        FROM threads WHERE thread IS NOT NULL AND count > 0
        UNION ALL
        SELECT unnest(times), unnest(ids), NULL, NULL, NULL FROM threads WHERE thread IS NULL
      ) candidates
      WHERE (created_at, id) < (after_at, after_id)
      -- One key more than the page holds tells whether another page follows.
      ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
    ) ordered
  )
  SELECT tally.*, page.*
  FROM (
    SELECT coalesce(sum(CASE WHEN thread IS NULL THEN count ELSE least(count, 1) END), 0)::int AS total,
      coalesce(sum(unread), 0)::int AS unread,
      coalesce(sum(arrived), 0)::int AS arrived,
      coalesce(sum(on_badge), 0)::int AS unread_count
    FROM threads
  ) tally, (
    SELECT string_agg((
        SELECT replace(replace(CASE WHEN threaded THEN row_to_json(threaded_item) ELSE row_to_json(item) END::text, ',"tenant":null', ''), ',"details":null', '')
        FROM (
          SELECT
            id::text,
            category,
            type,
            severity,
            title,
            body,
            ref_type,
            ref_id,
            ref_key,
            is_read,
            to_char(read_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS read_at,
            to_char(created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS created_at,
            tenant,
            details
          FROM tb_notification WHERE id = keys.id
        ) item, LATERAL (
          SELECT item.*, CASE WHEN keys.thread IS NOT NULL THEN
            json_build_object('key', to_hex(keys.thread), 'count', keys.count, 'unread', keys.unread) END AS thread
        ) threaded_item
      ), ',') FILTER (WHERE place <= size) AS items,
      count(*) > size AS has_more,
      to_json(min(created_at) FILTER (WHERE place = size) AT TIME ZONE 'UTC') AS last_at,
      min(id) FILTER (WHERE place = size) AS last_id
    FROM keys
  ) page
) answer
ORDER BY position;

BEGIN;
EXECUTE q('account', NULL, '{7}', 2000, ARRAY['{"size": 20, "skip": 0, "after_at": "infinity", "after_id": 0}'::json]);
ROLLBACK;
DEALLOCATE q;
