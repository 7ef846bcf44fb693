-- no transaction
DROP INDEX CONCURRENTLY IF EXISTS ix_audit_event_created_at;
