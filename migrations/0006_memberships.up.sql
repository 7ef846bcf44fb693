-- Triggers keep the members of roles and shops, so that it does not matter who writes a snapshot: a writer of an
-- earlier release, an operator's command or an import. A role is read without the spaces that char(n) pads it with.

-- Once for each statement, since a first load inserts a whole directory.
CREATE FUNCTION belfry_add_roles() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO tb_directory_member (group_key, kind, id)
  SELECT 'role:' || btrim(unnest(roles)), kind, id FROM inserted ON CONFLICT DO NOTHING;
  RETURN NULL;
END
$$;
CREATE TRIGGER roles_inserted AFTER INSERT ON tb_directory_recipient REFERENCING NEW TABLE AS inserted
  FOR EACH STATEMENT EXECUTE FUNCTION belfry_add_roles();

-- NEW is null for a delete. The plan is kept, so it must not be the scan that suits a table which is still empty.
CREATE FUNCTION belfry_follow_roles() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
  DELETE FROM tb_directory_member
  WHERE group_key = ANY (ARRAY(SELECT 'role:' || btrim(unnest(OLD.roles)))) AND kind = OLD.kind AND id = OLD.id;
  INSERT INTO tb_directory_member (group_key, kind, id)
  SELECT 'role:' || btrim(unnest(NEW.roles)), NEW.kind, NEW.id ON CONFLICT DO NOTHING;
  RETURN NULL;
END
$$;
CREATE TRIGGER roles_updated AFTER UPDATE ON tb_directory_recipient
  FOR EACH ROW WHEN (NEW.roles <> OLD.roles) EXECUTE FUNCTION belfry_follow_roles();
CREATE TRIGGER roles_deleted AFTER DELETE ON tb_directory_recipient
  FOR EACH ROW WHEN (OLD.roles <> '{}') EXECUTE FUNCTION belfry_follow_roles();

-- OLD is null for an insert, and NEW for a delete.
CREATE FUNCTION belfry_follow_shop() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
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
INSERT INTO tb_directory_member (group_key, kind, id)
SELECT 'role:' || btrim(unnest(roles)), kind, id FROM tb_directory_recipient
UNION
SELECT 'shop:' || id, 'account', unnest(array_remove(ARRAY[primary_account_id, salesperson_id], NULL))
FROM tb_directory_shop;
ANALYZE tb_directory_member;

-- The people whom a role, a shop, a group or "everyone" stands for, disabled and deleted ones included.
-- A variant is a person's language and time zone, and null if the directory has neither.
CREATE VIEW belfry_member AS
SELECT group_key, kind, id, active, nullif(concat(locale, ' ', time_zone), ' ') COLLATE "C" AS variant
FROM (
  -- Most people are in no way special, so the join is with a small index. Someone who is unknown counts as active.
  SELECT group_key, kind, id, (deleted OR NOT enabled) IS NOT TRUE AS active, locale, time_zone
  FROM tb_directory_member LEFT JOIN (
    SELECT * FROM tb_directory_recipient WHERE deleted OR NOT enabled OR locale IS NOT NULL OR time_zone IS NOT NULL
  ) AS special USING (kind, id)
  WHERE member
  UNION ALL
  SELECT 'everyone:account' COLLATE "C", kind, id, enabled AND NOT deleted, locale, time_zone
  FROM tb_directory_recipient WHERE kind = 'account'
  UNION ALL
  SELECT 'everyone:personal_customer' COLLATE "C", kind, id, enabled AND NOT deleted, locale, time_zone
  FROM tb_directory_recipient WHERE kind = 'personal_customer'
) AS member;

CREATE TYPE belfry_recipient AS (kind text COLLATE "C", id text COLLATE "C", variant text COLLATE "C", muted boolean);

-- The active members of some groups, each once, without those in `left_out` ('KIND ID'). A function hides its cost:
-- inlined, a large directory would make PostgreSQL compile (JIT) every statement that writes a batch.
CREATE FUNCTION belfry_recipients(group_keys text[], kinds text[], left_out text[], mutable_type text)
RETURNS belfry_recipient[] LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  RETURN ARRAY(
    -- In the order of the indexes on tb_notification, which makes inserting them faster.
    SELECT DISTINCT ON (kind, id) (kind, id, variant, muted_types IS NOT NULL)::belfry_recipient
    FROM belfry_member
    LEFT JOIN tb_preference ON (recipient_id, recipient_kind) = (id, kind) AND mutable_type = ANY (muted_types)
    WHERE group_key = ANY (group_keys) AND active AND kind = ANY (kinds) AND kind || ' ' || id <> ALL (left_out)
    ORDER BY kind, id
  );
END
$$;

-- A writer of 0.1.0 calls this during an upgrade, and the next migration drops the index that it used.
CREATE OR REPLACE FUNCTION belfry_role_members(wanted text[]) RETURNS text[] LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN ARRAY(
    SELECT DISTINCT id FROM belfry_member
    -- The prefix rules out the parts of the view for everyone, when the statement is planned.
    WHERE group_key LIKE 'role:%' AND group_key = ANY (ARRAY(SELECT 'role:' || btrim(unnest(wanted)))) AND active);
END
$$;
