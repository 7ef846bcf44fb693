-- Lets the janitor delete audit events. Run it after grants.sql, and only if AUDIT_RETENTION_DAYS is set.

-- It locks the rows that it deletes, and a lock needs UPDATE on one column.
GRANT SELECT, DELETE, UPDATE (id) ON tb_audit_event TO belfry_janitor;
