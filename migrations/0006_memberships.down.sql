DROP FUNCTION belfry_recipients;
DROP TYPE belfry_recipient;
DROP VIEW belfry_member;
DROP FUNCTION belfry_follow_roles, belfry_follow_shop CASCADE;
DELETE FROM tb_directory_member WHERE version IS NULL;
