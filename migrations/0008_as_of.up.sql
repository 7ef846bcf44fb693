-- Ids and times do not follow the order of commits, so "the rows that a list could see" is told by transaction ids.
-- Those mean something only where they were given out, and a dump carries them elsewhere. So each is stored with 16
-- bits that stand for its origin: this cluster, and this creation of the table.
--
-- The origin cannot change while a plan exists. IMMUTABLE has it worked out once for a plan, and not for every row.
CREATE FUNCTION belfry_origin() RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN hashint8((pg_control_system()).system_identifier # 'tb_notification'::regclass::oid::bigint) >> 16;

-- The origin, then 48 bits of the id of the transaction that wrote the row. The default is set afterwards, so the
-- table is not rewritten and older rows have null. Every writer and import fills it by leaving it out.
ALTER TABLE tb_notification ADD created_xid bigint;
ALTER TABLE tb_notification
  ALTER created_xid SET DEFAULT (belfry_origin() << 48) | pg_current_xact_id()::text::bigint;

-- A snapshot. It saw the transactions below `xmax`, except those that were `running`.
CREATE TYPE belfry_as_of AS (origin bigint, xmax bigint, running bigint[], taken_at timestamptz);

-- Whether a row had been committed when the snapshot was taken; true if there is no snapshot. The planner inlines it.
CREATE FUNCTION belfry_committed_by(as_of belfry_as_of, created_xid bigint, created_at timestamptz)
RETURNS boolean LANGUAGE sql STABLE
RETURN CASE
  WHEN as_of IS NOT DISTINCT FROM NULL OR created_xid IS NULL THEN true
  -- Written since, by the clock. Only this tells after a failover to a replica that was behind, which reuses ids.
  WHEN created_at > (as_of).taken_at AND created_at <= now() THEN false
  WHEN created_xid >> 48 = (as_of).origin THEN
    created_xid & x'FFFFFFFFFFFF'::bigint < (as_of).xmax
    AND created_xid & x'FFFFFFFFFFFF'::bigint <> ALL ((as_of).running)
  -- One of the two came from before a restore. A row that was restored is older, and one written here is newer.
  ELSE created_xid >> 48 <> belfry_origin()
END;
