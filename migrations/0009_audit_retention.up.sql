-- no transaction
-- For the janitor's AUDIT_RETENTION_DAYS, and for reading the audit by time.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_audit_event_created_at ON tb_audit_event (created_at);
