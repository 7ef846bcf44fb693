-- no transaction
-- With the time, a write passes over the selectors that are older than its events, such as all who have left a tenant.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_withdrawal_anchor
  ON tb_withdrawal (split_part(subject, chr(127), 1), published_at);
-- For erasing a tenant, and for a target whose id many tenants use. A row without a tenant has no entry.
CREATE INDEX CONCURRENTLY IF NOT EXISTS ix_notification_tenant
  ON tb_notification (tenant, (coalesce(ref_id, ref_key) COLLATE "C")) WHERE tenant IS NOT NULL;
