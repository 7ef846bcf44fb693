-- no transaction
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_audit_event_created_at ON tb_audit_event (created_at);
