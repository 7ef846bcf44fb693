PREPARE q AS
WITH given AS (
  SELECT generate_series(0, cardinality($1::text[]) - 1) AS n,
    to_timestamp(unnest($5::float[]) / 1000) AS published_at,
    string_to_array(unnest($19::text[]), chr(127)) AS ids,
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
    unnest($14::text[]) AS tenant,
    unnest($15::jsonb[]) AS details,
    unnest($16::timestamptz[]) AS expires_at,
    unnest($17::text[]) AS thread,
    unnest($18::boolean[]) AS audited,
    unnest($20::jsonb[]) AS extras
), expanded AS (
  SELECT given.*, extra.*,
    -- Large groups are expanded here, so that their size costs the writer no memory.
    CASE WHEN group_keys IS NOT NULL THEN belfry_recipients(group_keys, group_kinds, left_out, mutable_type) END AS members,
    -- Null unless the event id has come before. Only the index on event_id has this order, so even a plan that is
    -- made for an empty table uses it. With "=" the planner would drop the order.
    CASE WHEN written_after IS NULL THEN (
      SELECT true FROM tb_notification WHERE event_id BETWEEN given.event_id AND given.event_id ORDER BY event_id LIMIT 1
    ) ELSE (
      -- The event's own earlier parts do not count.
      SELECT recipient_kind || ' ' || recipient_id > written_after OR NULL
      FROM tb_notification WHERE event_id BETWEEN given.event_id AND given.event_id
      ORDER BY event_id DESC, recipient_kind DESC, recipient_id DESC LIMIT 1
    ) END AS has_rows
  FROM given, jsonb_to_record(extras) AS extra (
    subject text, payload text, reason text, is_cancelled boolean, translations jsonb,
    earlier_rows int, written_after text, written_up_to text, kinds text[], variants text[], muted boolean[],
    group_keys text[], group_kinds text[], left_out text[], mutable_type text,
    skipped jsonb, inactive int, empty_roles text[], empty_groups text[]
  )
  -- Makes each of these be worked out once.
  OFFSET 0
), event AS MATERIALIZED (
  SELECT *,
    CASE WHEN written_up_to IS NOT NULL THEN 'waiting' WHEN recipients > 0 THEN 'delivered'
      WHEN is_cancelled THEN 'cancelled' ELSE 'no_recipient' END AS outcome,
    CASE WHEN has_rows THEN (
      SELECT nullif(count(*), 0) FROM tb_notification
      WHERE event_id = expanded.event_id AND ((recipient_kind, recipient_id) IN (
        SELECT coalesce(kind, 'account') COLLATE "C", id COLLATE "C" FROM unnest(kinds, ids) AS listed (kind, id)
        UNION ALL SELECT kind, id FROM unnest(members))) IS TRUE
    ) END AS left_alone
  FROM expanded,
    LATERAL (SELECT coalesce(earlier_rows, 0) + cardinality(ids) + coalesce(cardinality(members), 0)) AS total (recipients)
  -- The lock that selectors wait for is taken before any row is locked. In "expanded" it would make a copy of each event.
  WHERE (SELECT belfry_begin_write())
), recorded AS (
  INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, published_at, published_seq,
    recipients, skipped, left_alone, empty_roles, empty_groups, reason, subject, payload, target_type, target_id,
    tenant, written_up_to)
  SELECT event_id, digest, type, outcome, attempts,
    published_at, published_seq, recipients, coalesce(inactive, 0), left_alone, empty_roles, empty_groups, reason,
    -- Any other event than a delivered one keeps what is needed to find it, and to go on with it.
    CASE WHEN outcome <> 'delivered' THEN subject END,
    CASE WHEN outcome <> 'delivered' THEN decode(payload, 'base64') END,
    CASE WHEN outcome <> 'delivered' THEN ref_type END,
    CASE WHEN outcome <> 'delivered' THEN coalesce(ref_id, ref_key) END,
    CASE WHEN outcome <> 'delivered' THEN tenant END,
    written_up_to
  FROM event
  -- Outcomes are locked in key order, so two writers with the same events take turns instead of deadlocking.
  ORDER BY event_id COLLATE "C", digest
  ON CONFLICT (event_id, digest) DO UPDATE
    SET 
      outcome = excluded.outcome, crashes = 0, recorded_at = now(),
      attempts = CASE excluded.outcome WHEN 'waiting' THEN known.attempts ELSE greatest(known.attempts + 1, excluded.attempts) END,
      due_at = CASE excluded.outcome WHEN 'waiting' THEN known.due_at END,
      reason = excluded.reason, subject = excluded.subject, payload = excluded.payload, recipients = excluded.recipients, skipped = excluded.skipped,
      written_up_to = excluded.written_up_to, only_recipient = NULL,
      left_alone = nullif(coalesce(known.left_alone, 0) + coalesce(excluded.left_alone, 0), 0),
      empty_roles = excluded.empty_roles, empty_groups = excluded.empty_groups,
      target_type = excluded.target_type, target_id = excluded.target_id, tenant = excluded.tenant
    -- An event that has finished is not returned, which makes its repeat change nothing.
    WHERE known.outcome = 'retrying'
  RETURNING event_id, digest, published_at
), stored AS MATERIALIZED (
  SELECT belfry_selectors(ARRAY(SELECT unnest(ARRAY[
    'event ' || event.event_id,
      'target ' || event.type || ' ' || coalesce(event.ref_id, event.ref_key),
      'target * ' || coalesce(event.ref_id, event.ref_key),
      'tenant ' || event.tenant
  ]) FROM event), (SELECT min(coalesce(published_at, '-infinity')) FROM recorded)) AS by_anchor
), fresh AS (
  -- With the withdrawals and resolutions that came first.
  SELECT *, CASE WHEN (SELECT by_anchor IS NOT NULL FROM stored) THEN (
    SELECT array_agg(selector) FROM unnest(ARRAY[
      'event ' || event.event_id,
        'target ' || event.type || ' ' || coalesce(event.ref_id, event.ref_key),
        'target * ' || coalesce(event.ref_id, event.ref_key),
        'tenant ' || event.tenant
    ]) AS anchor, jsonb_populate_recordset(NULL::tb_withdrawal, (SELECT by_anchor FROM stored) -> anchor) AS selector
    WHERE split_part(selector.subject, chr(127), 1) IN ('', 'event ' || event.event_id,
      'target ' || event.type || ' ' || coalesce(event.ref_id, event.ref_key),
      'target * ' || coalesce(event.ref_id, event.ref_key),
      'tenant ' || event.tenant)
      AND (selector.of_type IS NULL OR selector.of_type = event.type)
      AND (selector.target_type IS NULL OR selector.target_type = event.ref_type)
      AND (selector.tenant IS NULL OR selector.tenant = event.tenant)
      AND (selector.action = 'erasure' OR starts_with(selector.subject, 'event ')
        OR coalesce((
          SELECT (published_at, published_seq) FROM tb_event_outcome
          WHERE event_id = event.event_id AND digest = event.digest AND published_at IS NOT NULL
        ), (event.published_at, event.published_seq)) < (selector.published_at, selector.published_seq))
  ) END AS selectors
  FROM event WHERE ((event_id, digest) IN (SELECT event_id COLLATE "default", digest FROM recorded)) IS TRUE
), written AS (
  -- Rows are inserted in the order of publishing, so their ids follow it.
  INSERT INTO tb_notification (
    event_id, recipient_kind, recipient_id, type, category, severity, title, body, ref_type, ref_id, ref_key, tenant, details, expires_at, thread, is_read, read_at, muted, withdrawn_at, resolved_at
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
    tenant,
    details,
    least(expires_at, CASE WHEN 'withdrawal' = ANY (actions) THEN now() END) AS expires_at,
    hashtextextended(type || ' ' || thread, coalesce(hashtextextended(tenant, 0), 0)) AS thread,
    (is_muted OR 'resolution' = ANY (actions)) IS TRUE AS is_read,
    CASE WHEN is_muted OR 'resolution' = ANY (actions) THEN now() END AS read_at,
    nullif(is_muted, false) AS muted,
    CASE WHEN 'withdrawal' = ANY (actions) THEN now() END AS withdrawn_at,
    CASE WHEN 'resolution' = ANY (actions) THEN clock_timestamp() END AS resolved_at
  FROM fresh, LATERAL (
    SELECT *, CASE WHEN selectors IS NOT NULL THEN ARRAY(
      SELECT action FROM unnest(selectors) AS selector
      WHERE (selector.recipient_id IS NULL OR selector.recipient_id = id)
        AND (selector.recipient_kind IS NULL OR selector.recipient_kind = coalesce(kind, 'account'))
    ) END AS actions
    FROM (
      -- A list that was left out reads as nulls.
      SELECT unnest(kinds), unnest(ids), unnest(variants), unnest(muted)
      UNION ALL
      SELECT * FROM unnest(members) WHERE members IS NOT NULL
    ) AS person (kind, id, variant, is_muted)
    OFFSET 0
  ) AS recipient
  -- Whoever has a row from another content of the event id keeps it. ON CONFLICT would cost each row a tenth more.
  WHERE has_rows IS NULL OR NOT EXISTS (
    SELECT FROM tb_notification WHERE (event_id, recipient_kind, recipient_id)
      = (fresh.event_id, coalesce(recipient.kind, 'account'), recipient.id) OFFSET 0)
), traced AS (
  INSERT INTO tb_skipped_recipient (recipient_kind, recipient_id, event_id, reason)
  SELECT kind, id, event_id, person.reason
  FROM fresh, jsonb_to_recordset(skipped) AS person (kind text, id text, reason text)
  WHERE skipped IS NOT NULL
  ON CONFLICT (recipient_kind, recipient_id, event_id) DO UPDATE SET reason = excluded.reason
), audit AS (
  INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
  SELECT CASE outcome WHEN 'delivered' THEN 'system.alert' ELSE 'event.no_recipient' END, event_id, type,
    'notification-writer',
    jsonb_build_object('recipients', recipients, 'skipped', coalesce(inactive, 0), 'empty_roles', empty_roles,
      'empty_groups', empty_groups)
  FROM fresh WHERE outcome = 'no_recipient' OR outcome = 'delivered' AND (audited OR severity = 'critical')
  UNION ALL
  SELECT 'event.recipients_left_alone', event_id, type, 'notification-writer',
    jsonb_build_object('digest', digest, 'left_alone', left_alone)
  FROM fresh WHERE left_alone > 0
)
SELECT json_agg(n) FILTER (WHERE outcome = 'delivered') AS delivered,
  json_agg(n) FILTER (WHERE outcome = 'no_recipient') AS no_recipient,
  json_agg(n) FILTER (WHERE outcome = 'cancelled') AS cancelled
FROM fresh;

BEGIN;
EXECUTE q('{"e1"}', '{"00000000000000000000000000000000"}', '{"a.b"}', '{1}', '{0}', '{1}', '{"sync"}', '{"info"}', '{"Title"}', '{"Body"}', '{null}', '{null}', '{null}', '{null}', '{null}', '{null}', '{null}', '{null}', '{"7"}', '{null}');
ROLLBACK;
DEALLOCATE q;
