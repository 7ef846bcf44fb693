-- no transaction
-- For withdrawing and tracing by target. The rows of one event share an entry.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_notification_target
  ON tb_notification ((coalesce(ref_id, ref_key) COLLATE "C")) WHERE coalesce(ref_id, ref_key) IS NOT NULL;
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_event_outcome_target
  ON tb_event_outcome (target_id) WHERE target_id IS NOT NULL;
-- The people who are not simply written to in the default language.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_directory_recipient_special
  ON tb_directory_recipient (id) WHERE deleted OR NOT enabled OR locale IS NOT NULL OR time_zone IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS ix_directory_recipient_inactive;
DROP INDEX CONCURRENTLY IF EXISTS ix_directory_recipient_roles;
-- The janitor walks tables by their pages, so no write pays for an index by time.
DROP INDEX CONCURRENTLY IF EXISTS ix_notification_retention;
DROP INDEX CONCURRENTLY IF EXISTS ix_event_outcome_recorded_at;
