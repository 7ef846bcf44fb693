-- tb_withdrawal comes to hold every selector that a later write must apply. A subject starts with its anchor, by which
-- a write finds it: 'event EVENT_ID', 'target TYPE TARGET_ID', 'target * TARGET_ID' or 'tenant TENANT'. A withdrawal
-- that nothing narrows has no more than that, as in release 0.2.0. Any other subject goes on with chr(127) and the
-- values of these columns, so a writer of 0.2.0 never takes it for a wider one.
ALTER TABLE tb_withdrawal
  ADD action text NOT NULL DEFAULT 'withdrawal',
  ADD target_type text COLLATE "C",
  ADD tenant text COLLATE "C",
  ADD recipient_kind text COLLATE "C",
  ADD recipient_id text COLLATE "C";

-- Only for an event that has no rows, like the target.
ALTER TABLE tb_event_outcome ADD tenant text COLLATE "C";

-- The events of these tenants reach nobody.
CREATE TABLE tb_erased_tenant (
  tenant text COLLATE "C" PRIMARY KEY,
  erased_at timestamptz NOT NULL DEFAULT now()
);

-- A statement that writes notifications calls this before it locks any row. A selector waits for the lock's holders
-- before it looks for rows. The lease is checked again under the lock, so after that wait no earlier writer can add a
-- row, however long its statement was held up on the way.
CREATE FUNCTION belfry_begin_write() RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('belfry.withdrawals'));
  IF current_setting('belfry.holder', true) <> '' THEN
    PERFORM belfry_check_lease(current_setting('belfry.holder')::uuid, NULL);
  END IF;
  RETURN true;
END
$$;

-- The selectors that may select events with these anchors, the earliest of which has this time: a list for each anchor,
-- or null if there are none. Being volatile, the function reads with a snapshot from after belfry_begin_write, so
-- either a selector sees the statement's rows or the statement sees the selector.
-- The plan is kept, so it must not be the scan that suits a table which is still small.
CREATE FUNCTION belfry_selectors(anchors text[], earliest timestamptz) RETURNS jsonb LANGUAGE plpgsql VOLATILE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM tb_withdrawal) THEN
    RETURN NULL;
  END IF;
  RETURN (
    SELECT jsonb_object_agg(anchor, selectors) FROM (
      SELECT anchor, jsonb_agg(selector) AS selectors
      FROM (SELECT DISTINCT anchor FROM unnest(anchors) AS anchor WHERE anchor IS NOT NULL) AS asked, LATERAL (
        SELECT * FROM tb_withdrawal WHERE split_part(subject, chr(127), 1) = anchor
          AND published_at >= CASE WHEN starts_with(anchor, 'event ') THEN '-infinity' ELSE earliest END
        OFFSET 0
      ) AS selector
      GROUP BY anchor
    ) AS listed);
END
$$;
