-- The three content columns are unconstrained text: nothing in an event may abort the business transaction.
CREATE TABLE @schema@.tb_outbox_event (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  uid uuid NOT NULL DEFAULT gen_random_uuid(),
  event_id text,
  type text,
  data text,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- Set only on a row that is in the stream and was not confirmed within a second.
  stream_seq bigint,
  stream_created text,
  -- How often the row had to be published again, and how many of those times the consumer had passed it.
  republished integer NOT NULL DEFAULT 0,
  passed integer NOT NULL DEFAULT 0
) WITH (
  autovacuum_vacuum_scale_factor = 0,
  autovacuum_vacuum_threshold = 10000,
  -- Truncating takes an exclusive lock, for which business transactions would wait.
  vacuum_truncate = false
);
CREATE INDEX ix_outbox_event_stream_seq ON @schema@.tb_outbox_event (stream_seq) WHERE stream_seq IS NOT NULL;
CREATE INDEX ix_outbox_event_directory ON @schema@.tb_outbox_event (id)
  WHERE stream_seq IS NULL AND type LIKE 'directory.%';

-- Tells this outbox from the others that feed the same Belfry.
CREATE TABLE @schema@.tb_outbox_identity (id uuid PRIMARY KEY);
INSERT INTO @schema@.tb_outbox_identity VALUES (gen_random_uuid());

-- Every name is qualified, so the caller's search_path does not matter. PL/pgSQL keeps the insert's plan.
CREATE FUNCTION @schema@.belfry_publish(event_id text, type text, data text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO @schema@.tb_outbox_event (event_id, type, data) VALUES ($1, $2, $3);
END
$$;

CREATE FUNCTION @schema@.belfry_publish(event_id text, type text, data json) RETURNS void LANGUAGE sql
  RETURN @schema@.belfry_publish($1, $2, $3::text);

CREATE FUNCTION @schema@.belfry_publish(event_id text, type text, data jsonb) RETURNS void LANGUAGE sql
  RETURN @schema@.belfry_publish($1, $2, $3::text);
