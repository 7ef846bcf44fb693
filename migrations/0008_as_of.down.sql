DROP FUNCTION belfry_committed_by;
DROP TYPE belfry_as_of;
ALTER TABLE tb_notification DROP created_xid;
DROP FUNCTION belfry_origin;
