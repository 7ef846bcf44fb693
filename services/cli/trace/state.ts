import type { EntityManager } from '@mikro-orm/postgresql';
import type { Action } from '../../../shared/catalog/selector.js';
import type { EventOutcome } from '../../../shared/postgres/entities/index.js';
import { anchorIn, anchorsOf, selectsEvent, selectsPerson, valuesOf } from '../../../shared/postgres/selectors.js';
import type { Person } from '../person.js';
import { counted } from '../terminal.js';

const EVENT = { ...valuesOf('event'), target_type: 'event.target_type', target_id: 'event.target_id' };

// Only an outcome without notifications has a target and a tenant of its own.
const FIND_SELECTED = `
  SELECT event_id, type, array_agg(action) AS actions FROM (
    SELECT event_id, type, target_type, target_id, tenant, coalesce(published_at, recorded_at) AS at, published_seq
    FROM json_to_recordset(?) AS asked (event_id text, type text) LEFT JOIN tb_event_outcome USING (event_id, type)
  ) AS event, LATERAL (
    SELECT action FROM tb_withdrawal AS selector
    WHERE ${anchorIn('subject')} = ANY (ARRAY[${anchorsOf(EVENT)}]) AND ${selectsPerson('?', '?')}
      AND ${selectsEvent(EVENT, '(event.at, coalesce(event.published_seq, 0))')} OFFSET 0
  ) AS found GROUP BY event_id, type`;

/** An id may have been used for several types. */
interface EventName {
  event_id: string;
  type?: string | null;
}

const keyOf = ({ event_id, type }: EventName): string => `${type ?? ''} ${event_id}`;

/** What has been done to each event, for everybody or for one person. Its rows cannot tell, if it has none yet. */
export async function findSelected(
  em: EntityManager,
  events: EventName[],
  person?: Person,
): Promise<(event: EventName) => Action[]> {
  const values = [
    JSON.stringify(events.map(({ event_id, type }) => ({ event_id, type }))),
    person?.id ?? null,
    person?.kind ?? null,
  ];
  const found = await em.execute<(EventName & { actions: Action[] })[]>(FIND_SELECTED, values);
  const actions = new Map(found.map((row) => [keyOf(row), row.actions]));
  return (event) => actions.get(keyOf(event)) ?? [];
}

/** What the notifications of one event have in common, and what has been done to them. */
export interface RowTotals {
  tenant: string | null;
  written: number;
  withdrawn_rows: number;
  resolved_rows: number;
}

/** SQL for the totals of a group of notifications. */
export const ROW_TOTALS = [
  'min(tenant) AS tenant',
  'count(*)::int AS written',
  'count(withdrawn_at)::int AS withdrawn_rows',
  'count(resolved_at)::int AS resolved_rows',
];

/** Whose an event is, and what selectors have done to it. */
export interface EventState extends Omit<RowTotals, 'written'> {
  /** For all of its recipients. */
  withdrawn: boolean;
  /** For all of its recipients, before it had any rows. */
  resolved_early: boolean;
}

/** The state of an event. `actions` is what `findSelected` says of it. */
export function stateOfEvent(actions: Action[], outcome: EventOutcome | undefined, rows?: RowTotals): EventState {
  const { tenant = null, written = 0, withdrawn_rows = 0, resolved_rows = 0 } = rows ?? {};
  const withdrawn = actions.includes('withdrawal') || (written > 0 && withdrawn_rows === written);
  const resolved_early = written === 0 && actions.includes('resolution');
  return { tenant: tenant ?? outcome?.tenant ?? null, withdrawn, resolved_early, withdrawn_rows, resolved_rows };
}

/** The lines for what is not `withdrawn` itself. */
export function describeState(state: EventState): string[] {
  const { tenant, withdrawn, resolved_early, withdrawn_rows, resolved_rows } = state;
  return [
    ...(tenant ? [`Tenant: ${tenant}`] : []),
    ...(withdrawn_rows > 0 && !withdrawn ? [`Withdrawn for ${counted(withdrawn_rows, 'recipient')}`] : []),
    ...(resolved_early ? ['Resolved before it was written'] : []),
    ...(resolved_rows > 0 ? [`Resolved for ${counted(resolved_rows, 'recipient')}`] : []),
  ];
}
