-- no transaction
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_event_outcome_recorded_at ON tb_event_outcome (recorded_at);
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_notification_retention ON tb_notification (category, created_at);
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_directory_recipient_inactive ON tb_directory_recipient (id) WHERE deleted OR NOT enabled;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_directory_recipient_roles
  ON tb_directory_recipient USING gin (roles) WITH (fastupdate = off) WHERE enabled AND NOT deleted;
DROP INDEX CONCURRENTLY IF EXISTS ix_directory_recipient_special;
DROP INDEX CONCURRENTLY IF EXISTS ix_event_outcome_target;
DROP INDEX CONCURRENTLY IF EXISTS ix_notification_target;
