// Dead letters and events that reached nobody keep their message in their outcome, so that they can be replayed.
import type { EntityData, EntityManager, ObjectQuery } from '@mikro-orm/postgresql';
import { UsageError } from '../../shared/contract/errors.js';
import { recordedId } from '../../shared/contract/message.js';
import { EventOutcome } from '../../shared/postgres/entities/index.js';
import { raw } from '../../shared/postgres/orm.js';
import type { Operator } from './operator.js';
import { counted } from './terminal.js';

const BATCH_EVENTS = 1000;
const MAX_EVENTS = 100_000;
const MAX_UNGROUPED = 20;
const MAX_GROUPS = 50;

/** A condition on outcomes. */
export type Selection = ObjectQuery<EventOutcome>;

/** The options that select stored events. */
export interface SelectionOptions {
  type?: string;
  all?: boolean;
}

/** The options of a command that lists stored events. */
export interface ListOptions extends SelectionOptions {
  each?: boolean;
}

/** A stored event, with the size of its message in place of the message. */
export type StoredEvent = EventOutcome & { bytes: number };

/** How to list the stored events of one outcome. */
export interface Listing {
  outcome: 'dead_letter' | 'no_recipient';
  /** What is printed when there is none. */
  none: string;
  /** What one of them is called. */
  one: string;
  /** Why the event ended so. */
  cause(event: StoredEvent): string;
  toJson(event: StoredEvent): object;
}

/** Events of one type with similar causes. */
interface Group {
  count: number;
  oldest: StoredEvent;
  newest: StoredEvent;
  causes: Set<string>;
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

const isoTime = (time: Date | string): string => new Date(time).toISOString();

/** One line about one event. */
export function headline(event: EventOutcome, cause: string): string {
  return `${isoTime(event.recorded_at)}  ${event.event_id}  ${event.type ?? '(no type)'}  ${cause}`;
}

/** The oldest selected events. If there are more than `limit`, it says so on standard error. */
export async function readStoredEvents(
  operator: Operator,
  selection: Selection,
  { limit, withPayload = false }: { limit: number; withPayload?: boolean },
): Promise<StoredEvent[]> {
  const columns = ['event_id', 'type', 'reason', 'attempts', 'skipped', 'empty_roles', 'empty_groups'];
  const events = await operator.read((em) =>
    em
      .qb(EventOutcome)
      .select([...columns, 'target_type', 'target_id', 'recorded_at', raw('octet_length(payload) AS bytes')])
      .addSelect(withPayload ? ['payload'] : [])
      .where(selection)
      .orderBy({ recorded_at: 'asc', event_id: 'asc' })
      .limit(limit + 1)
      .execute<StoredEvent[]>(),
  );
  if (events.length > limit) operator.warn(`these are only the oldest ${limit}.`);
  return events.slice(0, limit);
}

function groupEvents(events: StoredEvent[], { cause }: Listing): Group[] {
  const groups = new Map<string, Group>();
  for (const event of events) {
    // A word with a digit is most often an id, such as a shop's, which would give each event a group of its own.
    const words = cause(event).split(' ');
    const key = [event.type, ...words.filter((word) => !/\d/.test(word))].join(' ');
    const group = groups.get(key) ?? { count: 0, oldest: event, newest: event, causes: new Set() };
    group.count++;
    group.newest = event;
    group.causes.add(cause(event));
    groups.set(key, group);
  }
  return [...groups.values()].sort((one, other) => other.count - one.count);
}

function describeGroups(events: StoredEvent[], listing: Listing): string[] {
  const groups = groupEvents(events, listing);
  return [
    ...groups
      .slice(0, MAX_GROUPS)
      .flatMap(({ count, oldest, newest, causes }) => [
        `${count}  ${oldest.type ?? '(no type)'}  ${listing.cause(oldest)}${causes.size > 1 ? ' (and similar)' : ''}`,
        `  from ${isoTime(oldest.recorded_at)} to ${isoTime(newest.recorded_at)}; the oldest is ${oldest.event_id}`,
      ]),
    ...(groups.length > MAX_GROUPS ? [`${counted(groups.length - MAX_GROUPS, 'smaller group')} not shown.`] : []),
    `${events.length} events in all. --each or --json lists every one.`,
  ];
}

/** What is printed when nothing was selected. */
export function describeNone({ none, one }: Listing, eventId: string | undefined, { type }: SelectionOptions): string {
  return (eventId ?? type) === undefined ? none : `Nothing that matches is ${one}.`;
}

/** Prints the selected events: one to a line, or in groups when there are many. JSON is never grouped. */
export async function listStoredEvents(
  operator: Operator,
  listing: Listing,
  eventId: string | undefined,
  options: ListOptions,
): Promise<void> {
  const selection = { ...select(eventId, options, true), outcome: listing.outcome };
  const events = await readStoredEvents(operator, selection, { limit: MAX_EVENTS });
  operator.print(events.map(listing.toJson), () => {
    if (events.length === 0) return [describeNone(listing, eventId, options)];
    if (events.length > MAX_UNGROUPED && !options.each) return describeGroups(events, listing);
    return events.map((event) => headline(event, listing.cause(event)));
  });
}

/** What each action does to a stored event. */
const CHANGES: Record<'replay' | 'discard', () => EntityData<EventOutcome>> = {
  replay: () => ({ outcome: 'retrying', attempts: 0, crashes: 0, due_at: raw('now()') }),
  discard: () => ({ outcome: 'discarded', subject: null, payload: null, due_at: null }),
};

async function changeEvents(
  operator: Operator,
  em: EntityManager,
  action: keyof typeof CHANGES,
  selection: Selection,
): Promise<number> {
  const changed = await em
    .qb(EventOutcome)
    .update(CHANGES[action]())
    .where(selection)
    .returning(['event_id', 'type', 'reason'])
    .execute<EventOutcome[]>('all');
  const records = changed.map(({ event_id, type, reason }) => ({ event_id, type, detail: { reason } }));
  await operator.audit(em, action, records);
  return changed.length;
}

/** Replays or discards the selected events, and returns how many there were. Each batch commits with its audit. */
export async function changeStoredEvents(
  operator: Operator,
  action: keyof typeof CHANGES,
  selection: Selection,
): Promise<number> {
  const database = await operator.database();
  if (selection.event_id) return database.transaction((em) => changeEvents(operator, em, action, selection));
  // A replayed event may end the same way before the last batch is done. It must not be taken a second time.
  const [clock] = await database.query<{ now: string }>('SELECT now()::text');
  const endedEarlier = { ...selection, recorded_at: { $lte: clock?.now } };
  const oldest = (em: EntityManager): Promise<EventOutcome[]> =>
    em
      .qb(EventOutcome)
      .select('event_id')
      .where(endedEarlier)
      .orderBy({ recorded_at: 'asc' })
      .limit(BATCH_EVENTS)
      .execute();
  let count = 0;
  for (;;) {
    const batch = await database.read(oldest);
    if (batch.length === 0) return count;
    const inBatch = { ...endedEarlier, event_id: batch.map((event) => event.event_id) };
    count += await database.transaction((em) => changeEvents(operator, em, action, inBatch));
  }
}
