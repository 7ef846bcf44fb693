-- `belfry erase` leaves a deleted snapshot with the version 2^53, which is higher than any that an event can carry.
CREATE FUNCTION belfry_is_erased(person_kind text, person_id text) RETURNS boolean LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM tb_directory_recipient
    WHERE kind = person_kind COLLATE "C" AND id = person_id COLLATE "C" AND version = 9007199254740992);
END
$$;

-- These triggers keep a later event, or one that is read again, from storing anything about an erased person.
CREATE FUNCTION belfry_drop_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RETURN NULL;
END
$$;
-- Only the members of groups have a version. Roles and shops follow snapshots, which never hold an erased person.
CREATE TRIGGER member_erased BEFORE INSERT ON tb_directory_member
  FOR EACH ROW WHEN (NEW.version IS NOT NULL AND belfry_is_erased(NEW.kind, NEW.id)) EXECUTE FUNCTION belfry_drop_row();
CREATE TRIGGER recipient_erased BEFORE INSERT ON tb_skipped_recipient
  FOR EACH ROW WHEN (belfry_is_erased(NEW.recipient_kind, NEW.recipient_id)) EXECUTE FUNCTION belfry_drop_row();

CREATE FUNCTION belfry_remove_erased_accounts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF belfry_is_erased('account', NEW.primary_account_id) THEN
    NEW.primary_account_id = NULL;
  END IF;
  IF belfry_is_erased('account', NEW.salesperson_id) THEN
    NEW.salesperson_id = NULL;
  END IF;
  RETURN NEW;
END
$$;
CREATE TRIGGER accounts_erased BEFORE INSERT OR UPDATE ON tb_directory_shop
  FOR EACH ROW EXECUTE FUNCTION belfry_remove_erased_accounts();
