-- Triggers keep the members of roles and shops, so that it does not matter who writes a snapshot: a writer of an
-- earlier release, an operator's command or an import. OLD is null for an insert, and NEW for a delete.
CREATE FUNCTION belfry_follow_roles() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF OLD.roles <> '{}' THEN
    DELETE FROM tb_directory_member
    WHERE group_key = ANY (ARRAY(SELECT 'role:' || btrim(unnest(OLD.roles)))) AND kind = OLD.kind AND id = OLD.id;
  END IF;
  INSERT INTO tb_directory_member (group_key, kind, id)
  SELECT 'role:' || btrim(unnest(NEW.roles)), NEW.kind, NEW.id ON CONFLICT DO NOTHING;
  RETURN NULL;
END
$$;
CREATE TRIGGER roles_inserted AFTER INSERT ON tb_directory_recipient
  FOR EACH ROW WHEN (NEW.roles <> '{}') EXECUTE FUNCTION belfry_follow_roles();
CREATE TRIGGER roles_updated AFTER UPDATE ON tb_directory_recipient
  FOR EACH ROW WHEN (NEW.roles <> OLD.roles) EXECUTE FUNCTION belfry_follow_roles();
CREATE TRIGGER roles_deleted AFTER DELETE ON tb_directory_recipient
  FOR EACH ROW WHEN (OLD.roles <> '{}') EXECUTE FUNCTION belfry_follow_roles();

CREATE FUNCTION belfry_follow_shop() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM tb_directory_member WHERE group_key = 'shop:' || OLD.id;
  INSERT INTO tb_directory_member (group_key, kind, id)
  SELECT 'shop:' || NEW.id, 'account', unnest(array_remove(ARRAY[NEW.primary_account_id, NEW.salesperson_id], NULL))
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END
$$;
CREATE TRIGGER shop_changed AFTER INSERT OR UPDATE OR DELETE ON tb_directory_shop
  FOR EACH ROW EXECUTE FUNCTION belfry_follow_shop();

-- Creating the triggers has locked out writers of snapshots until this commits, so none is missed.
-- A role is read without the spaces that a char(n) column pads it with.
INSERT INTO tb_directory_member (group_key, kind, id)
SELECT 'role:' || btrim(unnest(roles)), kind, id FROM tb_directory_recipient
UNION
SELECT 'shop:' || id, 'account', unnest(array_remove(ARRAY[primary_account_id, salesperson_id], NULL))
FROM tb_directory_shop;
ANALYZE tb_directory_member;
