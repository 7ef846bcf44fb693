import { type Chore, daysAgo } from '../chore.js';

/** Audit events older than `AUDIT_RETENTION_DAYS`. */
export function auditEvents(keptDays: number): Chore {
  return { names: ['audit_events'], table: 'tb_audit_event', due: { sql: `created_at < ${daysAgo(keptDays)}` } };
}
