ALTER TABLE tb_outbox_relay
  -- The UUID in the outbox's tb_outbox_identity, which stays when pg_upgrade or a restore gives the outbox a new id.
  ADD identity uuid,
  -- The running server on which the holder reads the outbox. A physical clone has the same id on another server.
  ADD server text,
  ADD first_heartbeat_at timestamptz NOT NULL DEFAULT now();

-- Where each outbox is, seen from this database. A row stays after its outbox is retired, as its messages do.
CREATE TABLE tb_outbox_location (
  outbox_id text COLLATE "C" PRIMARY KEY,
  -- Set if the outbox is in this database.
  local_schema text,
  -- Whether it is on this server, in any database.
  shares_server boolean NOT NULL,
  -- The server went back in time with the outbox on it, so the outbox's messages up to this time may be undone.
  rewound_at timestamptz
);

-- How far this database has come in the stream. It has one row, which goes back in time with everything else.
CREATE TABLE tb_stream_checkpoint (
  id integer PRIMARY KEY DEFAULT 1 CHECK (id = 1),
  -- The consumer that was created at this time needed no message up to this sequence again. Null until a writer runs.
  consumer_created text,
  stream_seq bigint NOT NULL DEFAULT 0,
  -- Also the writers' heartbeat.
  recorded_at timestamptz,
  -- Where that was true: see the functions below.
  storage text,
  timeline text,
  incarnation text,
  -- When a writer last found the database to be another incarnation.
  changed_at timestamptz,
  -- The writer that is reading the stream again, and how many writers have taken that on without making progress.
  holder uuid,
  leased_until timestamptz,
  attempts integer NOT NULL DEFAULT 0
);

-- One row for each time that the database was found to have gone back in time.
CREATE TABLE tb_database_rewind (
  incarnation text PRIMARY KEY,
  noticed_at timestamptz NOT NULL DEFAULT now(),
  lost_events integer NOT NULL,
  undone_events integer NOT NULL,
  -- Messages that had to be read again and had left the stream.
  missing_messages bigint NOT NULL
);

-- Differs after a dump is restored, wherever to. A replica or a copy of the files has the same value.
CREATE FUNCTION belfry_storage() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN concat_ws('/',
    (SELECT system_identifier FROM pg_control_system()),
    (SELECT oid FROM pg_database WHERE datname = current_database()),
    pg_relation_filenode('tb_stream_checkpoint'));
END
$$;

-- One run of one server on that storage. A database cannot go back in time and stay the same incarnation.
CREATE FUNCTION belfry_incarnation() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN belfry_storage() || '@' || extract(epoch FROM pg_postmaster_start_time());
END
$$;

-- Differs after a promotion or a point-in-time recovery. Null on a hosted server that does not show its WAL.
CREATE FUNCTION belfry_timeline() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN left(pg_walfile_name(pg_current_wal_lsn()), 8);
EXCEPTION WHEN OTHERS THEN
  RETURN NULL;
END
$$;

INSERT INTO tb_stream_checkpoint (storage, timeline, incarnation)
VALUES (belfry_storage(), belfry_timeline(), belfry_incarnation());
