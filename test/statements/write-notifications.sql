PREPARE q AS
WITH withdrawal AS MATERIALIZED (
  SELECT belfry_withdrawals(ARRAY(
    SELECT 'event ' || unnest($1::text[])
    UNION ALL
    SELECT 'target ' || type || ' ' || coalesce(ref_id, ref_key)
    FROM (SELECT unnest($3::text[]), unnest($12::text[]), unnest($13::text[])) AS target (type, ref_id, ref_key)
  )) AS places
), given AS (
  SELECT generate_series(0, cardinality($1::text[]) - 1) AS n,
    to_timestamp(unnest($5::float[]) / 1000) AS published_at,
    string_to_array(unnest($17::text[]), chr(127)) AS ids,
    unnest($1::text[]) AS event_id,
    unnest($2::uuid[]) AS digest,
    unnest($3::text[]) AS type,
    unnest($4::int[]) AS attempts,
    unnest($6::bigint[]) AS published_seq,
    unnest($7::text[]) AS category,
    unnest($8::text[]) AS severity,
    unnest($9::text[]) AS title,
    unnest($10::text[]) AS body,
    unnest($11::text[]) AS ref_type,
    unnest($12::text[]) AS ref_id,
    unnest($13::text[]) AS ref_key,
    unnest($14::timestamptz[]) AS expires_at,
    unnest($15::text[]) AS thread,
    unnest($16::boolean[]) AS audited,
    unnest($18::jsonb[]) AS extras
), expanded AS (
  SELECT given.*, extra.*,
    -- Large groups are expanded here, so that their size costs the writer no memory.
    CASE WHEN group_keys IS NOT NULL THEN belfry_recipients(group_keys, group_kinds, left_out, mutable_type) END AS members,
    -- Null unless the event id has come before. Only the index on event_id has this order, so even a plan that is
    -- made for an empty table uses it. With "=" the planner would drop the order.
    (SELECT true FROM tb_notification WHERE event_id BETWEEN given.event_id AND given.event_id
     ORDER BY event_id LIMIT 1) AS has_rows
  FROM given, jsonb_to_record(extras) AS extra (
    subject text, payload text, translations jsonb, kinds text[], variants text[], muted boolean[],
    group_keys text[], group_kinds text[], left_out text[], mutable_type text,
    skipped jsonb, inactive int, empty_roles text[], empty_groups text[]
  )
  -- The withdrawals' lock is taken before any row is locked.
  WHERE EXISTS (SELECT FROM withdrawal)
  -- Makes each of these be worked out once.
  OFFSET 0
), event AS MATERIALIZED (
  SELECT *, cardinality(ids) + coalesce(cardinality(members), 0) AS recipients,
    CASE WHEN has_rows THEN (
      SELECT nullif(count(*), 0) FROM tb_notification
      WHERE event_id = expanded.event_id AND ((recipient_kind, recipient_id) IN (
        SELECT coalesce(kind, 'account') COLLATE "C", id COLLATE "C" FROM unnest(kinds, ids) AS listed (kind, id)
        UNION ALL SELECT kind, id FROM unnest(members))) IS TRUE
    ) END AS left_alone
  FROM expanded
), recorded AS (
  INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, published_at, published_seq,
    recipients, skipped, left_alone, empty_roles, empty_groups, subject, payload, target_type, target_id)
  SELECT event_id, digest, type, CASE WHEN recipients > 0 THEN 'delivered' ELSE 'no_recipient' END, attempts,
    published_at, published_seq, recipients, coalesce(inactive, 0), left_alone, empty_roles, empty_groups,
    -- An event that reached nobody keeps what is needed to find it and to replay it.
    CASE WHEN recipients = 0 THEN subject END, CASE WHEN recipients = 0 THEN decode(payload, 'base64') END,
    CASE WHEN recipients = 0 THEN ref_type END, CASE WHEN recipients = 0 THEN coalesce(ref_id, ref_key) END
  FROM event
  -- Outcomes are locked in key order, so two writers with the same events take turns instead of deadlocking.
  ORDER BY event_id COLLATE "C", digest
  ON CONFLICT (event_id, digest) DO UPDATE
    SET 
      outcome = excluded.outcome, attempts = greatest(known.attempts + 1, excluded.attempts), crashes = 0,
      reason = excluded.reason, due_at = NULL, subject = excluded.subject, payload = excluded.payload, recorded_at = now(), recipients = excluded.recipients, skipped = excluded.skipped,
      left_alone = excluded.left_alone, empty_roles = excluded.empty_roles, empty_groups = excluded.empty_groups,
      target_type = excluded.target_type, target_id = excluded.target_id
    -- An event that has finished is not returned, which makes its repeat change nothing.
    WHERE known.outcome = 'retrying'
  RETURNING event_id, digest
), fresh AS (
  SELECT *, (
    SELECT now() FROM withdrawal
    WHERE places IS NOT NULL AND (
      places ? ('event ' || event_id)
      OR places ? ('target ' || type || ' ' || coalesce(ref_id, ref_key))
        AND places -> ('target ' || type || ' ' || coalesce(ref_id, ref_key)) > coalesce(
          -- A repeat of an event that is being retried has the place of the first.
          (SELECT jsonb_build_array(extract(epoch FROM published_at), published_seq) FROM tb_event_outcome
           WHERE event_id = event.event_id AND digest = event.digest AND published_at IS NOT NULL),
          jsonb_build_array(extract(epoch FROM event.published_at), event.published_seq)))
  ) AS withdrawn_at
  FROM event WHERE ((event_id, digest) IN (SELECT event_id COLLATE "default", digest FROM recorded)) IS TRUE
), written AS (
  -- Rows are inserted in the order of publishing, so their ids follow it.
  INSERT INTO tb_notification (
    event_id, recipient_kind, recipient_id, type, category, severity, title, body, ref_type, ref_id, ref_key, expires_at, thread, is_read, read_at, muted, withdrawn_at
  )
  SELECT
    event_id,
    coalesce(kind, 'account') AS recipient_kind,
    id AS recipient_id,
    type,
    category,
    severity,
    coalesce(translations -> variant ->> 'title', title) AS title,
    coalesce(translations -> variant ->> 'body', body) AS body,
    ref_type,
    ref_id,
    ref_key,
    least(expires_at, withdrawn_at) AS expires_at,
    hashtextextended(type || ' ' || thread, 0) AS thread,
    is_muted IS TRUE AS is_read,
    CASE WHEN is_muted THEN now() END AS read_at,
    nullif(is_muted, false) AS muted,
    withdrawn_at
  FROM fresh, LATERAL (
    -- A list that was left out reads as nulls.
    SELECT unnest(kinds), unnest(ids), unnest(variants), unnest(muted)
    UNION ALL
    SELECT * FROM unnest(members) WHERE members IS NOT NULL
  ) AS recipient (kind, id, variant, is_muted)
  -- Whoever has a row from another content of the event id keeps it. ON CONFLICT would cost each row a tenth more.
  WHERE has_rows IS NULL OR NOT EXISTS (
    SELECT FROM tb_notification WHERE (event_id, recipient_kind, recipient_id)
      = (fresh.event_id, coalesce(recipient.kind, 'account'), recipient.id) OFFSET 0)
), traced AS (
  INSERT INTO tb_skipped_recipient (recipient_kind, recipient_id, event_id, reason)
  SELECT kind, id, event_id, reason FROM fresh, jsonb_to_recordset(skipped) AS person (kind text, id text, reason text)
  WHERE skipped IS NOT NULL
  ON CONFLICT (recipient_kind, recipient_id, event_id) DO UPDATE SET reason = excluded.reason
), audit AS (
  INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
  SELECT CASE WHEN recipients = 0 THEN 'event.no_recipient' ELSE 'system.alert' END, event_id, type, 'notification-writer',
    jsonb_build_object('recipients', recipients, 'skipped', coalesce(inactive, 0), 'empty_roles', empty_roles,
      'empty_groups', empty_groups)
  FROM fresh WHERE recipients = 0 OR audited OR severity = 'critical'
  UNION ALL
  SELECT 'event.recipients_left_alone', event_id, type, 'notification-writer',
    jsonb_build_object('digest', digest, 'left_alone', left_alone)
  FROM fresh WHERE left_alone > 0
)
SELECT coalesce(json_agg(n) FILTER (WHERE recipients > 0), '[]') AS delivered,
  coalesce(json_agg(n) FILTER (WHERE recipients = 0), '[]') AS no_recipient
FROM fresh;

BEGIN;
EXECUTE q('{"e1"}', '{"00000000000000000000000000000000"}', '{"a.b"}', '{1}', '{0}', '{1}', '{"sync"}', '{"info"}', '{"Title"}', '{"Body"}', '{null}', '{null}', '{null}', '{null}', '{null}', '{null}', '{"7"}', '{null}');
ROLLBACK;
DEALLOCATE q;
