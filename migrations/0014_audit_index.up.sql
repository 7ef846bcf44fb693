-- no transaction
-- The janitor walks the audit by its pages, so no write has to pay for an index by time.
DROP INDEX CONCURRENTLY IF EXISTS ix_audit_event_created_at;
