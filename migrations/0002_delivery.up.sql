-- One row for each content that an event id has come with. Every outcome but 'retrying' makes a redelivery a no-op.
CREATE TABLE tb_event_outcome (
  event_id text COLLATE "C" NOT NULL,
  digest uuid NOT NULL,
  type text COLLATE "C",
  outcome text NOT NULL CHECK (outcome IN ('retrying', 'delivered', 'no_recipient', 'dead_letter', 'discarded')),
  attempts integer NOT NULL,
  -- Attempts in a row that began and never ended, which means that the writer died on them.
  crashes integer NOT NULL DEFAULT 0,
  recipients integer NOT NULL DEFAULT 0,
  skipped integer NOT NULL DEFAULT 0,
  empty_roles text[],
  reason text,
  -- The raw message, for as long as it can be retried or replayed.
  subject text,
  payload bytea,
  due_at timestamptz,
  -- When this outcome was reached.
  recorded_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (event_id, digest)
);
CREATE INDEX ix_event_outcome_due ON tb_event_outcome (due_at) WHERE outcome = 'retrying';
CREATE INDEX ix_event_outcome_dead ON tb_event_outcome (event_id) WHERE outcome IN ('dead_letter', 'discarded');
CREATE INDEX ix_event_outcome_replayable ON tb_event_outcome (outcome, recorded_at) WHERE payload IS NOT NULL;
CREATE INDEX ix_event_outcome_recorded_at ON tb_event_outcome (recorded_at);

-- The writer's word to a relay that these outbox rows have an outcome. The relay deletes the rows, then the receipt.
CREATE TABLE tb_outbox_receipt (
  id bigint GENERATED ALWAYS AS IDENTITY,
  outbox_id text COLLATE "C" NOT NULL,
  -- Separated by commas. Only the outbox's database reads them, so parsing them here would be wasted.
  row_ids text NOT NULL,
  row_uids text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (outbox_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
-- Random UUIDs do not compress, and trying costs more than the insert.
ALTER TABLE tb_outbox_receipt ALTER row_ids SET STORAGE EXTERNAL, ALTER row_uids SET STORAGE EXTERNAL;

-- One row for each outbox: which replica relays it, and what that replica last saw.
CREATE TABLE tb_outbox_relay (
  outbox_id text COLLATE "C" PRIMARY KEY,
  name text NOT NULL,
  holder uuid,
  leased_until timestamptz NOT NULL DEFAULT '-infinity',
  heartbeat_at timestamptz NOT NULL DEFAULT now(),
  backlog bigint NOT NULL DEFAULT 0,
  oldest_at timestamptz,
  -- The time of the stream's oldest message. Outcomes newer than it must be kept, since it can be read again.
  stream_oldest_at timestamptz
);

CREATE TABLE tb_audit_event (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  action text NOT NULL,
  event_id text COLLATE "C",
  type text,
  actor text NOT NULL,
  detail jsonb NOT NULL DEFAULT '{}',
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ix_audit_event_event_id ON tb_audit_event (event_id);
