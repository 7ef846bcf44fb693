CREATE OR REPLACE FUNCTION belfry_role_members(wanted text[]) RETURNS text[] LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN ARRAY(SELECT id FROM tb_directory_recipient WHERE enabled AND NOT deleted AND roles && wanted COLLATE "C");
END
$$;
DROP FUNCTION belfry_recipients;
DROP TYPE belfry_recipient;
DROP VIEW belfry_member;
DROP FUNCTION belfry_add_roles, belfry_follow_roles, belfry_follow_shop CASCADE;
DELETE FROM tb_directory_member WHERE version IS NULL;
