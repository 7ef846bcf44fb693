import type { EntityManager, ObjectQuery } from '@mikro-orm/postgresql';
import { UsageError } from '../../../shared/contract/errors.js';
import { toTargetId } from '../../../shared/contract/ids.js';
import { EventOutcome, Notification } from '../../../shared/postgres/entities/index.js';
import { raw } from '../../../shared/postgres/orm.js';
import { describeDetails, describeOutcome, mainOutcome, readHolds, toVersion, type Version } from './outcome.js';
import { describeState, type EventState, findSelected, ROW_TOTALS, type RowTotals, stateOfEvent } from './state.js';

/** A page that notifications lead to. */
export interface Target {
  type: string;
  id: string;
}

/** One event for a target, and how it ended. */
export interface TargetEvent extends Version, EventState {
  event_id: string;
}

/** What the notifications of one event for the target have in common. */
interface WrittenEvent extends RowTotals {
  event_id: string;
  type: string;
  at: string;
}

/** Reads `--target`. */
export function readTarget(text: string): Target {
  const [, type, id] = /^([^:]+):(.*)$/.exec(text) ?? [];
  if (type && id && toTargetId(id)) return { type, id };
  throw new UsageError('--target takes a target type and an id or key, such as refund_detail:1001.');
}

/** The condition for a target's notifications. It repeats the expression of `ix_notification_target`. */
export function leadsTo({ type, id }: Target): ObjectQuery<Notification> {
  return { [raw('coalesce(ref_id, ref_key) COLLATE "C"')]: id, ref_type: type };
}

/** The condition for the outcomes of a target's events that have no notifications. */
export function meantFor({ type, id }: Target): ObjectQuery<EventOutcome> {
  return { target_id: id, target_type: type };
}

/** The newest `limit` of the events, newest first. */
export function newest<Event extends { at: Date }>(events: Event[], limit: number): Event[] {
  return events.toSorted((one, other) => other.at.getTime() - one.at.getTime()).slice(0, limit);
}

function readWrittenEvents(em: EntityManager, target: Target, limit: number): Promise<WrittenEvent[]> {
  const totals = ['min(type) AS type', 'max(created_at) AS at', ...ROW_TOTALS].map((total) => raw(total));
  return em
    .qb(Notification)
    .select(['event_id', ...totals])
    .where(leadsTo(target))
    .groupBy('event_id')
    .orderBy({ [raw('max(created_at)')]: 'desc', [raw('max(id)')]: 'desc' })
    .limit(limit)
    .execute<WrittenEvent[]>();
}

/** Imported notifications have no outcome. */
function importedVersion({ type, at, written }: WrittenEvent): Version {
  const nothingElse = { left_alone: 0, skipped: 0, empty_roles: [], empty_groups: [], reason: null, discarded: false };
  return { outcome: 'delivered', due_at: null, type, at: new Date(at), attempts: 0, written, ...nothingElse };
}

/** The newest events for a target: those that have notifications are found by them, and the others by their outcome. */
export async function traceTarget(em: EntityManager, target: Target, limit: number): Promise<TargetEvent[]> {
  const written = await readWrittenEvents(em, target, limit);
  const unwritten = await em.find(EventOutcome, meantFor(target), { limit, orderBy: { recorded_at: 'desc' } });
  const delivered = await em.find(
    EventOutcome,
    { event_id: written.map((event) => event.event_id), recipients: { $gt: 0 } },
    { orderBy: { recorded_at: 'asc' } },
  );
  const actionsOn = await findSelected(em, [...written, ...unwritten]);
  const holds = await readHolds(em);

  const events = new Map<string, TargetEvent>();
  for (const event of written) {
    const { event_id } = event;
    const outcome = mainOutcome(delivered.filter((row) => row.event_id === event_id));
    const version = outcome ? { ...toVersion(outcome, holds), written: event.written } : importedVersion(event);
    events.set(event_id, { event_id, ...version, ...stateOfEvent(actionsOn(event), outcome, event) });
  }
  for (const outcome of unwritten) {
    const { event_id } = outcome;
    if (events.has(event_id)) continue;
    events.set(event_id, { event_id, ...toVersion(outcome, holds), ...stateOfEvent(actionsOn(outcome), outcome) });
  }
  return newest([...events.values()], limit);
}

/** One event for a target, for people. */
export function describeTargetEvent(event: TargetEvent): string[] {
  const outcome = describeOutcome(event) + (event.withdrawn ? ', withdrawn' : '');
  return [
    `${event.at.toISOString()}  ${event.event_id}  ${event.type ?? '(no type)'}: ${outcome}`,
    ...[...describeState(event), ...describeDetails(event)].map((line) => `  ${line}`),
  ];
}

/** A target's events, for people. It ends with the kinds of event that a trace by target cannot find. */
export function describeTarget({ type, id }: Target, events: TargetEvent[]): string[] {
  const none = `No event is known to lead to ${type}:${id}. "belfry catalog list" shows the target types.`;
  return [
    ...(events.length > 0 ? events.flatMap(describeTargetEvent) : [none]),
    'An event has no target while it waits in an outbox or the stream, or if the field that gives it is wrong:',
    'see "belfry status" and "belfry dead-letters list".',
  ];
}
