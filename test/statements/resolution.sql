BEGIN;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_bitmapscan = off;

PREPARE remember AS
WITH unfinished AS MATERIALIZED (
  SELECT n, event_id, digest, type, attempts, action, selector.*,
    -- A repeat of an event that is being retried has the place of the first.
    coalesce(known.published_at, to_timestamp(published_ms / 1000)) AS published_at,
    coalesce(known.published_seq, given.published_seq) AS published_seq
  FROM json_to_recordset($1) AS given (
    n int, event_id text, digest uuid, type text, attempts int, published_ms float, published_seq bigint,
    action text, fields json
  ) CROSS JOIN json_to_record(fields) AS selector (
    of_event text COLLATE "C", of_type text COLLATE "C", target_type text COLLATE "C", target_id text COLLATE "C",
    tenant text COLLATE "C", recipient_kind text COLLATE "C", recipient_id text COLLATE "C", of_events text[]
  ) LEFT JOIN LATERAL (
    SELECT outcome, published_at, published_seq FROM tb_event_outcome
    WHERE event_id = given.event_id AND digest = given.digest OFFSET 0
  ) AS known ON true
  WHERE outcome IS NULL OR outcome = 'retrying'
), selector AS MATERIALIZED (
  SELECT DISTINCT ON (subject) *,
    concat(
      coalesce('event ' || of_event,
        'target ' || of_type || ' ' || target_id,
        'target * ' || target_id,
        'tenant ' || tenant),
      -- A withdrawal that nothing narrows has the subject under which release 0.2.0 stores it and looks for it.
      CASE WHEN action <> 'withdrawal' OR num_nonnulls(target_type, tenant, recipient_id) > 0
          OR of_event IS NOT NULL AND of_type IS NOT NULL
        THEN chr(127) || json_build_array(action, of_type, target_type, tenant, recipient_kind, recipient_id) END
    ) COLLATE "C" AS subject
  FROM (
    SELECT n, action, unnest(coalesce(of_events, ARRAY[of_event])) COLLATE "C" AS of_event, of_type, target_type, target_id,
      tenant, recipient_kind, recipient_id, published_at, published_seq
    FROM unfinished
  ) AS each ORDER BY subject, published_at DESC, published_seq DESC
), remembered AS (
  INSERT INTO tb_withdrawal AS known
    (subject, action, of_type, target_type, tenant, recipient_kind, recipient_id, published_at, published_seq)
  SELECT subject, action, of_type, target_type, tenant, recipient_kind, recipient_id, published_at, published_seq
  FROM selector
  ON CONFLICT (subject) DO UPDATE
    SET published_at = excluded.published_at, published_seq = excluded.published_seq, recorded_at = now()
    WHERE (excluded.published_at, excluded.published_seq) > (known.published_at, known.published_seq)
)
SELECT coalesce(sum(CASE
  WHEN of_event IS NOT NULL THEN (SELECT sum(recipients) FROM tb_event_outcome WHERE event_id = of_event)
  WHEN target_id IS NULL THEN (SELECT count(*) FROM tb_notification WHERE tenant = selector.tenant)
END), 0)::float AS expected_rows
FROM selector WHERE recipient_id IS NULL;

EXECUTE remember('[{"n":0,"event_id":"s0","digest":"00000000000000000000000000000000","type":"notification.withdrawn","attempts":1,"published_ms":1798761600000,"published_seq":0,"action":"resolution","fields":{"tenant":"7","recipient_kind":"account","recipient_id":"350"}}]');
DEALLOCATE remember;

PREPARE apply AS
WITH unfinished AS MATERIALIZED (
  SELECT n, event_id, digest, type, attempts, action, selector.*,
    -- A repeat of an event that is being retried has the place of the first.
    coalesce(known.published_at, to_timestamp(published_ms / 1000)) AS published_at,
    coalesce(known.published_seq, given.published_seq) AS published_seq
  FROM json_to_recordset($1) AS given (
    n int, event_id text, digest uuid, type text, attempts int, published_ms float, published_seq bigint,
    action text, fields json
  ) CROSS JOIN json_to_record(fields) AS selector (
    of_event text COLLATE "C", of_type text COLLATE "C", target_type text COLLATE "C", target_id text COLLATE "C",
    tenant text COLLATE "C", recipient_kind text COLLATE "C", recipient_id text COLLATE "C", of_events text[]
  ) LEFT JOIN LATERAL (
    SELECT outcome, published_at, published_seq FROM tb_event_outcome
    WHERE event_id = given.event_id AND digest = given.digest OFFSET 0
  ) AS known ON true
  WHERE outcome IS NULL OR outcome = 'retrying'
), recorded AS (
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, published_at, published_seq)
    SELECT event_id, digest, type, 'delivered', attempts, published_at, published_seq FROM unfinished
    ORDER BY event_id COLLATE "C", digest
    ON CONFLICT (event_id, digest) DO UPDATE SET 
  outcome = excluded.outcome, crashes = 0, recorded_at = now(),
  attempts = CASE excluded.outcome WHEN 'waiting' THEN known.attempts ELSE greatest(known.attempts + 1, excluded.attempts) END,
  due_at = CASE excluded.outcome WHEN 'waiting' THEN known.due_at END,
  reason = excluded.reason, subject = excluded.subject, payload = excluded.payload WHERE known.outcome = 'retrying'
    RETURNING event_id, digest
), fresh AS MATERIALIZED (
  SELECT * FROM unfinished WHERE ((event_id, digest) IN (SELECT event_id COLLATE "default", digest FROM recorded)) IS TRUE
), selected AS MATERIALIZED (
  -- A row counts for one selector, however many select it.
  SELECT id, min(n) AS n FROM (SELECT DISTINCT ON (subject) *,
    concat(
      coalesce('event ' || of_event,
        'target ' || of_type || ' ' || target_id,
        'target * ' || target_id,
        'tenant ' || tenant),
      -- A withdrawal that nothing narrows has the subject under which release 0.2.0 stores it and looks for it.
      CASE WHEN action <> 'withdrawal' OR num_nonnulls(target_type, tenant, recipient_id) > 0
          OR of_event IS NOT NULL AND of_type IS NOT NULL
        THEN chr(127) || json_build_array(action, of_type, target_type, tenant, recipient_kind, recipient_id) END
    ) COLLATE "C" AS subject
  FROM (
    SELECT n, action, unnest(coalesce(of_events, ARRAY[of_event])) COLLATE "C" AS of_event, of_type, target_type, target_id,
      tenant, recipient_kind, recipient_id, published_at, published_seq
    FROM fresh
  ) AS each ORDER BY subject, published_at DESC, published_seq DESC) AS selector, LATERAL (
    SELECT selector.recipient_id IS NOT NULL AND selector.of_event IS NULL AND (selector.target_id IS NULL OR EXISTS (
      SELECT * FROM tb_notification WHERE coalesce(ref_id, ref_key) COLLATE "C" = selector.target_id AND tenant = selector.tenant
      UNION ALL
      SELECT * FROM tb_notification WHERE coalesce(ref_id, ref_key) COLLATE "C" = selector.target_id AND selector.tenant IS NULL
      OFFSET 200)) AS by_inbox OFFSET 0
  ) AS way, LATERAL (
    SELECT id FROM (
      SELECT * FROM tb_notification WHERE event_id = selector.of_event AND recipient_kind = selector.recipient_kind AND recipient_id = selector.recipient_id
      UNION ALL
      SELECT * FROM tb_notification WHERE event_id = selector.of_event AND selector.recipient_id IS NULL
      UNION ALL
      SELECT * FROM tb_notification WHERE coalesce(ref_id, ref_key) COLLATE "C" = selector.target_id AND tenant = selector.tenant AND NOT by_inbox
      UNION ALL
      SELECT * FROM tb_notification WHERE coalesce(ref_id, ref_key) COLLATE "C" = selector.target_id AND selector.tenant IS NULL AND NOT by_inbox
      UNION ALL
      SELECT * FROM tb_notification WHERE recipient_kind = selector.recipient_kind AND recipient_id = selector.recipient_id AND by_inbox
      UNION ALL
      SELECT * FROM tb_notification WHERE tenant = selector.tenant AND num_nonnulls(selector.of_event, selector.target_id, selector.recipient_id) = 0
    ) AS notification
    WHERE true
      AND (selector.recipient_id IS NULL OR selector.recipient_id = notification.recipient_id)
        AND (selector.recipient_kind IS NULL OR selector.recipient_kind = notification.recipient_kind)
      AND split_part(selector.subject, chr(127), 1) IN ('', 'event ' || notification.event_id,
        'target ' || notification.type || ' ' || coalesce(notification.ref_id, notification.ref_key),
        'target * ' || coalesce(notification.ref_id, notification.ref_key),
        'tenant ' || notification.tenant)
        AND (selector.of_type IS NULL OR selector.of_type = notification.type)
        AND (selector.target_type IS NULL OR selector.target_type = notification.ref_type)
        AND (selector.tenant IS NULL OR selector.tenant = notification.tenant)
        AND (selector.action = 'erasure' OR starts_with(selector.subject, 'event ')
          OR coalesce((
            SELECT (published_at, published_seq) FROM tb_event_outcome
            WHERE event_id = notification.event_id AND recorded_at >= notification.created_at AND recipients > 0
              AND published_at IS NOT NULL
            ORDER BY recorded_at LIMIT 1
          ), (notification.created_at, 0::bigint)) < (selector.published_at, selector.published_seq))
    -- Keeps each selector an index look-up, however many rows the planner expects of it.
    OFFSET 0
  ) AS found GROUP BY id
), marked AS (
  -- A row that is read already gets the time too, so that undoing an earlier read-all leaves it read.
  UPDATE tb_notification own SET is_read = true, read_at = coalesce(read_at, now()), resolved_at = clock_timestamp(),
    history = CASE WHEN own.thread IS NULL OR own.is_read THEN own.history ELSE (
      ROW((SELECT (belfry_origin() << 48) | pg_current_xact_id()::text::bigint), now(), own.is_read, own.archived_at, own.expires_at)::belfry_row_state
      || own.history)[:50] END
  WHERE id = ANY (ARRAY(SELECT id FROM selected))
), audited AS (
  INSERT INTO tb_audit_event (action, event_id, type, detail, actor)
  SELECT type, coalesce(of_event, event_id), of_type, jsonb_strip_nulls(jsonb_build_object(
    action || '_id', event_id, 'target_type', target_type, 'target_id', target_id, 'tenant', tenant,
    'kind', recipient_kind, 'id', recipient_id, 'rows', rows)), 'notification-writer'
  FROM (SELECT n, count(*) AS found FROM selected GROUP BY n) AS counted RIGHT JOIN fresh USING (n),
    coalesce(found, 0) AS rows
  ORDER BY n
)
SELECT json_agg(n) AS delivered FROM fresh;

EXECUTE apply('[{"n":0,"event_id":"s0","digest":"00000000000000000000000000000000","type":"notification.withdrawn","attempts":1,"published_ms":1798761600000,"published_seq":0,"action":"resolution","fields":{"tenant":"7","recipient_kind":"account","recipient_id":"350"}}]');
DEALLOCATE apply;
ROLLBACK;
