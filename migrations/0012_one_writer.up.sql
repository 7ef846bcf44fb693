-- The checkpoint's row is also the lease of the one writer at work. `attempts` counts the writers in a row that died
-- with the lease, and without moving the checkpoint.
ALTER TABLE tb_stream_checkpoint
  -- How many deliveries the consumer had made.
  ADD deliveries bigint NOT NULL DEFAULT 0;

-- Runs before each of a writer's statements, in its transaction. It stops a writer that has been replaced, and one whose
-- database has been: a database cannot go back in time and stay the same incarnation.
CREATE FUNCTION belfry_check_lease(own_holder uuid, own_incarnation text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF own_incarnation IS NOT NULL AND own_incarnation <> belfry_incarnation() THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'the database was restarted or replaced';
  END IF;
  IF NOT EXISTS (SELECT FROM tb_stream_checkpoint WHERE holder = own_holder) THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'this writer no longer holds the lease';
  END IF;
  RETURN set_config('belfry.holder', own_holder::text, true) IS NOT NULL;
END
$$;
