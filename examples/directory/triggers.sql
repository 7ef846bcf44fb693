-- Publishes every change to the accounts, roles and project members of tables.sql.
-- TRUNCATE fires no row trigger, so use DELETE on those tables.

-- One sequence gives every version. It is read while the row is locked, so versions follow the order of commits.
CREATE SEQUENCE directory_version;

CREATE FUNCTION publish_account() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE version bigint = nextval('directory_version');
BEGIN
  PERFORM belfry_publish('directory-' || version, 'directory.account.changed', json_build_object(
    'account_id', coalesce(NEW.id, OLD.id)::text, 'version', version,
    'enabled', NEW.enabled IS TRUE, 'deleted', TG_OP = 'DELETE', 'locale', NEW.locale, 'time_zone', NEW.time_zone,
    'roles', ARRAY(SELECT role FROM account_role WHERE account_id = NEW.id)));
  RETURN NULL;
END $$;
CREATE TRIGGER publish_account AFTER INSERT OR DELETE OR UPDATE OF enabled, locale, time_zone ON account
  FOR EACH ROW EXECUTE FUNCTION publish_account();

-- Updating the account publishes it, and makes two changes to its roles take turns, so that the later one sees both.
CREATE FUNCTION touch_account() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE account SET enabled = enabled WHERE id IN (OLD.account_id, NEW.account_id);
  RETURN NULL;
END $$;
CREATE TRIGGER touch_account AFTER INSERT OR UPDATE OR DELETE ON account_role
  FOR EACH ROW EXECUTE FUNCTION touch_account();

CREATE FUNCTION publish_membership(membership project_member, member boolean) RETURNS void LANGUAGE sql AS $$
  SELECT belfry_publish('directory-' || version, 'directory.member.changed', json_build_object(
    'group', 'project:' || membership.project_id, 'account_id', membership.account_id::text,
    'version', version, 'member', member))
  FROM nextval('directory_version') AS version
$$;

CREATE FUNCTION follow_project_member() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP <> 'INSERT' THEN PERFORM publish_membership(OLD, false); END IF;
  IF TG_OP <> 'DELETE' THEN PERFORM publish_membership(NEW, true); END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER follow_project_member AFTER INSERT OR UPDATE OR DELETE ON project_member
  FOR EACH ROW EXECUTE FUNCTION follow_project_member();
