import type { EntityManager } from '@mikro-orm/postgresql';
import { recordedId } from '../../../shared/contract/message.js';
import { isMissingTable } from '../../../shared/postgres/client/errors.js';
import { AuditEvent, EventOutcome, Notification, OutboxEvent } from '../../../shared/postgres/entities/index.js';
import { raw } from '../../../shared/postgres/orm.js';
import type { Operator } from '../operator.js';
import { describeDetails, describeOutcome, mainOutcome, readHolds, toVersion, type Version } from './outcome.js';
import { describeState, type EventState, findSelected, ROW_TOTALS, type RowTotals, stateOfEvent } from './state.js';

const MAX_VERSIONS = 100;

/** The rows with an event id in the outbox, and how many of them are in the stream. */
interface OutboxRows {
  rows: number;
  published: number;
}

/** What `belfry trace EVENT_ID` prints. The fields of the version that stands for the event are at the top too. */
export interface EventTrace extends Partial<Omit<Version, 'outcome'>>, EventState {
  event_id: string;
  outcome: Version['outcome'] | 'unknown';
  /** The event's business transaction was undone when the database went back in time. */
  undone: boolean;
  outbox: OutboxRows;
  versions: Version[];
}

/** Looks for the event in the outbox that the settings name, if there is one. */
export async function findInOutbox(operator: Operator, event_id: string): Promise<OutboxRows> {
  const schema = operator.settings.get('OUTBOX_SCHEMA');
  const count = async (em: EntityManager): Promise<OutboxRows> => {
    const rows = await em.count(OutboxEvent, { event_id }, { schema });
    if (rows === 0) return { rows, published: 0 };
    return { rows, published: await em.count(OutboxEvent, { event_id, stream_seq: { $ne: null } }, { schema }) };
  };
  try {
    return await (await operator.connect('outbox')).read(count);
  } catch (error) {
    if (isMissingTable(error)) return { rows: 0, published: 0 };
    throw error;
  }
}

/** The event's latest outcomes, oldest first. */
async function readOutcomes(em: EntityManager, event_id: string): Promise<EventOutcome[]> {
  const outcomes = await em.find(EventOutcome, { event_id }, { limit: MAX_VERSIONS, orderBy: { recorded_at: 'desc' } });
  // Release 0.1.0 kept `left_alone` only in the audit.
  const audited = await em.find(
    AuditEvent,
    { event_id, action: 'event.recipients_left_alone' },
    { limit: MAX_VERSIONS, orderBy: { created_at: 'desc' } },
  );
  return outcomes.reverse().map((row) => {
    const record = audited.find(({ detail }) => detail.digest === row.digest);
    return { ...row, left_alone: row.left_alone ?? Number(record?.detail.left_alone ?? 0) };
  });
}

/** Traces one event. Read the outbox first: a row leaves it only after it has an outcome, so it cannot be missed. */
export async function traceEvent(em: EntityManager, eventId: string, outbox: OutboxRows): Promise<EventTrace> {
  const event_id = recordedId(eventId);
  const outcomes = await readOutcomes(em, event_id);
  const main = mainOutcome(outcomes);
  const holds = await readHolds(em);
  const event = { event_id, type: main?.type };
  const actionsOn = await findSelected(em, [event]);
  const totals = ROW_TOTALS.map((total) => raw(total));
  const rows = await em.qb(Notification).select(totals).where({ event_id }).execute<RowTotals>('get');
  return {
    event_id: eventId,
    outcome: outbox.rows > 0 ? 'pending' : 'unknown',
    ...(main && toVersion(main, holds)),
    ...stateOfEvent(actionsOn(event), main, rows),
    undone: !main && (await em.count(AuditEvent, { event_id, action: 'event.undone' })) > 0,
    outbox,
    versions: outcomes.map((outcome) => toVersion(outcome, holds)),
  };
}

function describeVersion(version: Version): string[] {
  const { at, type, attempts } = version;
  return [
    `  ${at.toISOString()} ${type ?? '(no type)'}: ${describeOutcome(version)}; attempts: ${attempts}`,
    ...describeDetails(version).map((line) => `    ${line}`),
  ];
}

/** An event's trace, for people. */
export function describeEvent(trace: EventTrace): string[] {
  const { event_id, outcome, withdrawn, undone, outbox, versions } = trace;
  const where = outbox.published > 0 ? 'in the stream, waiting for a writer' : 'waiting for the relay';
  const whyUnknown = undone
    ? 'Its business transaction was undone when the database went back in time, so it was not written again.'
    : 'It was never committed, or it still waits in the stream or in an outbox other than OUTBOX_DATABASE_URL.';
  return [
    `${event_id}: ${outcome}`,
    ...(withdrawn ? ['  withdrawn: true'] : []),
    ...describeState(trace).map((line) => `  ${line}`),
    ...versions.flatMap(describeVersion),
    ...(outbox.rows > 0 ? [`  Rows in the outbox: ${outbox.rows}, ${where}`] : []),
    ...(outcome === 'unknown' ? [`  ${whyUnknown}`] : []),
  ];
}
