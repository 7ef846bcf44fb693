import type { EntityManager } from '@mikro-orm/postgresql';
import type { Database } from '../../../shared/postgres/client/database.js';
import { AuditEvent, DatabaseRewind } from '../../../shared/postgres/entities/index.js';
import { raw } from '../../../shared/postgres/orm.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import type { Attempt } from '../attempt.js';

/** Signs that the database went back in time. */
export interface Evidence {
  /** Events that were acknowledged, and have no outcome. */
  lost?: Attempt[];
  /** Events from an outbox that went back too, with neither a row nor an outcome. */
  undone?: Attempt[];
  /** How many acknowledged messages cannot be read again. */
  missingMessages?: number;
  /** Whether the stream was created after the time that the database went back to. */
  streamIsNewer?: boolean;
}

/** Audits each event once, however often it is read, and returns how many were new. */
async function auditEvents(em: EntityManager, actor: string, action: string, events: Attempt[]): Promise<number> {
  if (events.length === 0) return 0;
  const types = new Map(events.map(({ message }) => [message.event_id, message.type]));
  const audited = await em.find(AuditEvent, { action, event_id: [...types.keys()] }, { fields: ['event_id'] });
  for (const { event_id } of audited) types.delete(event_id as string);
  const rows = [...types].map(([event_id, type]) => ({ action, event_id, type, actor, detail: {} }));
  if (rows.length > 0) await em.insertMany(AuditEvent, rows);
  return rows.length;
}

/** Says that the database went back in time: in the audit, in the figures behind status and metrics, and in the log. */
export async function reportRewind(
  { name: actor, log }: ServiceContext,
  database: Database,
  incarnation: string,
  { lost = [], undone = [], missingMessages = 0, streamIsNewer = false }: Evidence,
): Promise<void> {
  const hasGap = missingMessages > 0 || streamIsNewer;
  if (lost.length + undone.length === 0 && !hasGap) return;
  const found = await database.transaction(async (em) => {
    const lost_events = await auditEvents(em, actor, 'event.lost', lost);
    const undone_events = await auditEvents(em, actor, 'event.undone', undone);
    if (lost_events + undone_events === 0 && !hasGap) return undefined;
    const empty = { incarnation, lost_events: 0, undone_events: 0, missing_messages: 0 };
    const inserted = await em.qb(DatabaseRewind).insert(empty).onConflict('incarnation').ignore().execute('run');
    if (inserted.affectedRows > 0) await em.insert(AuditEvent, { action: 'database.rewound', actor, detail: {} });
    await em.nativeUpdate(DatabaseRewind, incarnation, {
      lost_events: raw('lost_events + ?', [lost_events]),
      undone_events: raw('undone_events + ?', [undone_events]),
      missing_messages: raw('greatest(missing_messages, ?)', [missingMessages]),
      stream_is_newer: raw('stream_is_newer OR ?', [streamIsNewer]),
    });
    return { lost_events, undone_events, missing_messages: missingMessages, stream_is_newer: streamIsNewer };
  });
  if (found) log.error(found, 'the database went back in time; lost events are read again, undone ones are left out');
}
