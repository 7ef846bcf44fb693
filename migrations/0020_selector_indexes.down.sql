-- no transaction
DROP INDEX CONCURRENTLY IF EXISTS ix_notification_tenant;
DROP INDEX CONCURRENTLY IF EXISTS ix_withdrawal_anchor;
