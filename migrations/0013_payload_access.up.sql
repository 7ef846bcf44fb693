-- The events whose bytes are kept, without the bytes. The status counts them, also for a login that may not read one.
CREATE VIEW belfry_replayable_event AS
  SELECT event_id, digest, outcome, empty_roles, recorded_at FROM tb_event_outcome WHERE payload IS NOT NULL;

-- Drops the bytes of events that reached nobody, and gives the id of each. It runs with its owner's rights, because a
-- login that may clear the column may also write any event into it.
CREATE FUNCTION belfry_drop_payloads(addresses tid[]) RETURNS SETOF text LANGUAGE sql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  UPDATE tb_event_outcome SET payload = NULL, subject = NULL
  WHERE ctid = ANY (addresses) AND outcome = 'no_recipient' RETURNING event_id;
END;
REVOKE EXECUTE ON FUNCTION belfry_drop_payloads FROM PUBLIC;
