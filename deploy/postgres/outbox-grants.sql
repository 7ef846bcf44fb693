-- What each login may do in an outbox. Run it as the tables' owner, with the outbox's schema as the search_path.
-- It is safe to repeat, and takes no privilege away.

GRANT SELECT, UPDATE, DELETE ON tb_outbox_event TO belfry_relay;
-- The relay gives a physical clone of the database a new identity.
GRANT SELECT, UPDATE ON tb_outbox_identity TO belfry_relay;
GRANT SELECT ON belfry_outbox_migration TO belfry_relay;

DO $$ BEGIN
  EXECUTE format('GRANT USAGE ON SCHEMA %I TO belfry_relay', current_schema());

  -- A business service's own server has only the relay's login.
  IF to_regrole('belfry_writer') IS NOT NULL THEN
    EXECUTE format('GRANT USAGE ON SCHEMA %I TO belfry_writer, belfry_operator', current_schema());
    GRANT SELECT ON tb_outbox_identity, belfry_outbox_migration TO belfry_writer, belfry_operator;
    -- After a failover, the writer looks up which events' transactions survived.
    GRANT SELECT (id, uid) ON tb_outbox_event TO belfry_writer;
    GRANT SELECT, INSERT ON tb_outbox_event TO belfry_operator;
  END IF;
END $$;
