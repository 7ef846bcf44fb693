-- Every new column is nullable and has no default, so no table is rewritten and a row pays only for what it uses.
ALTER TABLE tb_event_outcome
  -- When the event was published and, to break a tie, its outbox row's id or its stream sequence.
  ADD published_at timestamptz,
  ADD published_seq bigint,
  -- Recipients who had a row already, from another content of this event id.
  ADD left_alone integer,
  ADD empty_groups text[],
  -- Only for an event that has no rows. The others are found through their rows.
  ADD target_type text COLLATE "C",
  ADD target_id text COLLATE "C";

ALTER TABLE tb_notification
  DROP CONSTRAINT tb_notification_category_check,
  -- A hash of the type and the entry's thread key.
  ADD thread bigint,
  -- True if the row was written as read because its recipient had muted the type.
  ADD muted boolean,
  -- A withdrawal also ends expires_at, which is what hides the row.
  ADD withdrawn_at timestamptz,
  -- One plan serves every event. After one to everyone, the planner would otherwise scan the table to find any other.
  ALTER event_id SET (n_distinct = -0.1);

-- What has been withdrawn, so that an event which is written later is hidden too.
CREATE TABLE tb_withdrawal (
  -- 'event EVENT_ID', or 'target TYPE TARGET_ID'.
  subject text COLLATE "C" PRIMARY KEY,
  -- The latest such withdrawal. One by target hides what was published before it.
  published_at timestamptz NOT NULL,
  published_seq bigint NOT NULL,
  recorded_at timestamptz NOT NULL DEFAULT now()
);

-- For a statement that writes notifications: the place of each of these subjects that is withdrawn, or null if none is.
-- A withdrawal waits for the lock's holders before it looks for rows. Being volatile, the function reads with a snapshot
-- from after the lock, so either the withdrawal sees the statement's rows or the statement sees the withdrawal.
CREATE FUNCTION belfry_withdrawals(subjects text[]) RETURNS jsonb LANGUAGE plpgsql VOLATILE
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('belfry.withdrawals'));
  RETURN (
    SELECT jsonb_object_agg(subject, jsonb_build_array(extract(epoch FROM published_at), published_seq))
    FROM unnest(subjects) AS asked (subject) JOIN tb_withdrawal USING (subject));
END
$$;

CREATE TABLE tb_preference (
  recipient_id text COLLATE "C" NOT NULL,
  recipient_kind text COLLATE "C" NOT NULL,
  muted_types text[] COLLATE "C" NOT NULL,
  updated_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (recipient_id, recipient_kind)
);

-- People whom an event named, by id or through a shop, and who got no row.
CREATE TABLE tb_skipped_recipient (
  recipient_kind text COLLATE "C" NOT NULL,
  recipient_id text COLLATE "C" NOT NULL,
  event_id text COLLATE "C" NOT NULL,
  reason text NOT NULL CHECK (reason IN ('disabled', 'deleted', 'excepted')),
  created_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (recipient_kind, recipient_id, event_id)
);

-- How long each category that a writer has known is kept. It outlives the category's place in the catalog.
CREATE TABLE tb_category_retention (
  category text COLLATE "C" PRIMARY KEY,
  kept_days integer NOT NULL,
  kept_while_shown boolean NOT NULL
);
