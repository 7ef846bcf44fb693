import { type EntityManager, raw } from '@mikro-orm/postgresql';
import { EventOutcome } from '../../shared/postgres/entities/index.js';
import { withSchema } from './operator.js';
import { operatorSettings } from './operator-settings.js';
import { type Selection, type SelectionOptions, select } from './stored-events.js';
import { counted, printReport, warnOfLimit } from './terminal.js';

const MAX_EVENTS = 100_000;
const MAX_UNGROUPED = 20;
const MAX_GROUPS = 50;

/** The options of a command that lists stored events. */
export interface ListOptions extends SelectionOptions {
  each?: boolean;
  json?: boolean;
}

/** A stored event, with the size of its message in place of the message. */
export type StoredEvent = EventOutcome & { bytes: number };

/** How to list the stored events of one outcome. */
export interface Listing {
  outcome: 'dead_letter' | 'no_recipient';
  /** What is printed when there is none. */
  none: string;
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

const isoTime = (time: Date | string): string => new Date(time).toISOString();

/** One line about one event. */
export function headline(event: EventOutcome, cause: string): string {
  return `${isoTime(event.recorded_at)}  ${event.event_id}  ${event.type ?? '(no type)'}  ${cause}`;
}

/** The oldest selected events. If there are more than `limit`, it says so on standard error. */
export async function readStoredEvents(
  em: EntityManager,
  selection: Selection,
  { limit, withPayload = false }: { limit: number; withPayload?: boolean },
): Promise<StoredEvent[]> {
  const columns = ['event_id', 'type', 'reason', 'attempts', 'skipped', 'empty_roles', 'empty_groups'];
  const events = await em
    .qb(EventOutcome)
    .select([...columns, 'target_type', 'target_id', 'recorded_at', raw('octet_length(payload) AS bytes')])
    .addSelect(withPayload ? ['payload'] : [])
    .where(selection)
    .orderBy({ recorded_at: 'asc', event_id: 'asc' })
    .limit(limit + 1)
    .execute<StoredEvent[]>();
  if (events.length > limit) warnOfLimit(`these are only the oldest ${limit}.`);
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

/** Prints the selected events: one to a line, or in groups when there are many. JSON is never grouped. */
export async function listStoredEvents(
  listing: Listing,
  eventId: string | undefined,
  options: ListOptions,
): Promise<void> {
  const selection = { ...select(eventId, options, true), outcome: listing.outcome };
  const events = await withSchema(operatorSettings(), (database) =>
    database.read((em) => readStoredEvents(em, selection, { limit: MAX_EVENTS })),
  );
  printReport(events.map(listing.toJson), options, () => {
    if (events.length === 0) return [listing.none];
    if (events.length > MAX_UNGROUPED && !options.each) return describeGroups(events, listing);
    return events.map((event) => headline(event, listing.cause(event)));
  });
}
