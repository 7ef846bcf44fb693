-- no transaction
-- When a row that has since been marked unread, or taken out of the archive, was last read or archived. With these, a
-- cursor can tell where each thread stood on the first page.
ALTER TABLE tb_notification ADD IF NOT EXISTS last_read tstzrange, ADD IF NOT EXISTS last_archived tstzrange;

-- Both indexes of an inbox come to hold what tenants, the archive and threads need. A null takes no room in them.
-- Their keys stay, and each is dropped only once its successor is ready, so running services keep their plans.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_notification_unread_next
  ON tb_notification (recipient_kind, recipient_id, created_at DESC, id DESC)
  INCLUDE (category, is_read, severity, tenant, expires_at, thread, archived_at) WHERE NOT is_read;
DROP INDEX CONCURRENTLY IF EXISTS ix_notification_unread;
ALTER INDEX ix_notification_unread_next RENAME TO ix_notification_unread;

CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_notification_category_next
  ON tb_notification (recipient_kind, recipient_id, category, created_at DESC, id DESC)
  INCLUDE (is_read, severity, tenant, expires_at, thread, archived_at);
DROP INDEX CONCURRENTLY IF EXISTS ix_notification_category;
ALTER INDEX ix_notification_category_next RENAME TO ix_notification_category;
