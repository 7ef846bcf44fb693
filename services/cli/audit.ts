import { hostname } from 'node:os';
import type { EntityManager } from '@mikro-orm/postgresql';
import { AuditEvent } from '../../shared/postgres/entities/index.js';

/** The options of a command that is audited. */
export interface AuditedOptions {
  operator?: string;
  json?: boolean;
}

/** What an action was about. */
export interface AuditRecord {
  event_id?: string | null;
  type?: string | null;
  detail?: Record<string, unknown>;
}

function operatorName({ operator }: AuditedOptions): string {
  const { SUDO_USER, USER } = process.env;
  // A container has no login. Its host name leads to the cluster's own record of who ran a command in it.
  return operator?.trim() || SUDO_USER || USER || `${process.getuid?.() ?? 'unknown'}@${hostname()}`;
}

/** Audits an operator's action as `operator.ACTION`. Call it in the transaction that makes the change. */
export async function audit(
  em: EntityManager,
  options: AuditedOptions,
  action: string,
  records: AuditRecord[],
): Promise<void> {
  const actor = `operator:${operatorName(options)}`;
  const rows = records.map(({ event_id = null, type = null, detail = {} }) => ({
    action: `operator.${action}`,
    event_id,
    type,
    actor,
    detail,
  }));
  if (rows.length > 0) await em.insertMany(AuditEvent, rows);
}
