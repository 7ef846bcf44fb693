// Dead letters and events that reached nobody keep their message in their outcome, so that they can be replayed.
import { type EntityData, type EntityManager, type ObjectQuery, raw } from '@mikro-orm/postgresql';
import { UsageError } from '../../shared/contract/errors.js';
import { recordedId } from '../../shared/contract/message.js';
import type { Database } from '../../shared/postgres/client/database.js';
import { EventOutcome } from '../../shared/postgres/entities/index.js';
import { type AuditedOptions, audit } from './audit.js';

const BATCH_EVENTS = 1000;

/** A condition on outcomes. */
export type Selection = ObjectQuery<EventOutcome>;

/** The options that select stored events. */
export interface SelectionOptions {
  type?: string;
  all?: boolean;
}

/** Reads a command's argument and options. One that changes something never means "all" by default. */
export function select(eventId: string | undefined, options: SelectionOptions, allByDefault = false): Selection {
  const given = [eventId, options.type, options.all].filter((value) => value !== undefined).length;
  if (given > 1 || (given === 0 && !allByDefault)) throw new UsageError('Give one of an event id, --type and --all.');
  return {
    payload: { $ne: null },
    ...(eventId !== undefined && { event_id: recordedId(eventId) }),
    ...(options.type !== undefined && { type: options.type }),
  };
}

/** What each action does to a stored event. */
const CHANGES: Record<'replay' | 'discard', () => EntityData<EventOutcome>> = {
  replay: () => ({ outcome: 'retrying', attempts: 0, crashes: 0, due_at: raw('now()') }),
  discard: () => ({ outcome: 'discarded', subject: null, payload: null }),
};

async function changeEvents(
  em: EntityManager,
  action: keyof typeof CHANGES,
  selection: Selection,
  options: AuditedOptions,
): Promise<number> {
  const changed = await em
    .qb(EventOutcome)
    .update(CHANGES[action]())
    .where(selection)
    .returning(['event_id', 'type', 'reason'])
    .execute<EventOutcome[]>('all');
  const records = changed.map(({ event_id, type, reason }) => ({ event_id, type, detail: { reason } }));
  await audit(em, options, action, records);
  return changed.length;
}

/** Replays or discards the selected events, and returns how many there were. Each batch commits with its audit. */
export async function changeStoredEvents(
  database: Database,
  action: keyof typeof CHANGES,
  selection: Selection,
  options: AuditedOptions,
): Promise<number> {
  if (selection.event_id) return database.transaction((em) => changeEvents(em, action, selection, options));
  // A replayed event may end the same way before the last batch is done. It must not be taken a second time.
  const [clock] = await database.query<{ now: string }>('SELECT now()::text');
  const endedEarlier = { ...selection, recorded_at: { $lte: clock?.now } };
  const oldest = { fields: ['event_id'], orderBy: { recorded_at: 'asc' }, limit: BATCH_EVENTS } as const;
  let count = 0;
  for (;;) {
    const batch = await database.read((em) => em.find(EventOutcome, endedEarlier, oldest));
    if (batch.length === 0) return count;
    const inBatch = { ...endedEarlier, event_id: batch.map((event) => event.event_id) };
    count += await database.transaction((em) => changeEvents(em, action, inBatch, options));
  }
}
