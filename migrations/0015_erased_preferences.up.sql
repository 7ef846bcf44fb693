-- An erased person's token may still be valid, and must not store preferences again.
--
-- Whoever writes a person's marker and whoever stores their preferences take turns at one lock. So either the marker is
-- seen and nothing is stored, or the preferences are committed before the marker, and the erasure then deletes them.
CREATE FUNCTION belfry_await_preferences() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('belfry.preferences.' || NEW.kind), hashtext(NEW.id));
  RETURN NULL;
END
$$;
CREATE TRIGGER marker_written AFTER INSERT OR UPDATE ON tb_directory_recipient
  FOR EACH ROW WHEN (NEW.version = 9007199254740992) EXECUTE FUNCTION belfry_await_preferences();

-- It runs as its owner, so that query-api's login needs no privilege on the directory.
CREATE FUNCTION belfry_drop_erased_preferences() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('belfry.preferences.' || NEW.recipient_kind), hashtext(NEW.recipient_id));
  -- This reads with a snapshot from after the lock.
  IF belfry_is_erased(NEW.recipient_kind, NEW.recipient_id) THEN
    RETURN NULL;
  END IF;
  RETURN NEW;
END
$$;
-- No caller may lead it to tables of their own, or put it on one.
DO $$ BEGIN
  EXECUTE format('ALTER FUNCTION belfry_drop_erased_preferences SET search_path = %I, pg_temp', current_schema());
END $$;
REVOKE EXECUTE ON FUNCTION belfry_drop_erased_preferences FROM PUBLIC;
CREATE TRIGGER recipient_erased BEFORE INSERT ON tb_preference
  FOR EACH ROW EXECUTE FUNCTION belfry_drop_erased_preferences();

DELETE FROM tb_preference USING tb_directory_recipient
WHERE (kind, id) = (recipient_kind, recipient_id) AND version = 9007199254740992;
