import { type Directory, readDirectory } from '../../../shared/audience/directory.js';
import { findPart } from '../../../shared/audience/parts.js';
import { findRecipients, type Recipients } from '../../../shared/audience/recipients.js';
import { personKey } from '../../../shared/audience/sql/look-up-groups.js';
import { lookUpSelected, type Selected } from '../../../shared/audience/sql/look-up-selected.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { AddressedEvent, NotificationEvent } from '../attempt.js';
import type { Failures } from '../failures.js';

/** A part takes no further event once it has this many rows and translations. */
const PART_SIZE = 5000;
/** The rows of one turn of the waiting room. */
const ROWS_PER_TURN = 2500;

const SELECTED = 'It was withdrawn or resolved before its time.';
const EXPIRED = 'It had expired by its time.';

function recipientsOf(
  { attempt, draft }: NotificationEvent,
  directory: Directory,
  failures: Failures,
): Recipients | undefined {
  try {
    return findRecipients(attempt.message.type, draft, directory);
  } catch (error) {
    failures.add(attempt, error, draft);
    return undefined;
  }
}

function* intoParts(
  directory: Directory,
  events: NotificationEvent[],
  failures: Failures,
): Generator<AddressedEvent[]> {
  let part: AddressedEvent[] = [];
  let size = 0;
  for (const event of events) {
    const recipients = recipientsOf(event, directory, failures);
    if (!recipients) continue;
    part.push({ attempt: event.attempt, draft: event.draft, text: event.text, recipients });
    size += recipients.size + (recipients.variants?.size ?? 0);
    if (size < PART_SIZE) continue;
    yield part;
    part = [];
    size = 0;
  }
  if (part.length > 0) yield part;
}

/** Takes some of a reminder's listed recipients out of it. */
function cancel(recipients: Recipients, why: string, isCancelled: (key: string) => boolean): Recipients {
  const listed = recipients.listed.filter((person) => !isCancelled(personKey(person)));
  const cancelled = recipients.listed.filter((person) => isCancelled(personKey(person)));
  const skipped = cancelled.map(({ kind, id }) => ({ kind, id, reason: 'cancelled' as const }));
  return { ...recipients, listed, skipped: [...recipients.skipped, ...skipped], cancelledBecause: why };
}

/** The recipients of a waiting event's next part. A reminder leaves out whoever has been selected since it was published. */
async function nextPartOf(
  database: Queryable,
  { attempt, draft }: NotificationEvent,
  { whole, selected, size }: { whole: Recipients; selected: Selected | undefined; size: number },
): Promise<Recipients> {
  if (whole.isTenantErased) return whole;
  const hasExpired = attempt.isReminder && Date.parse(draft.expires_at ?? '') <= Date.now();
  if (hasExpired || selected?.everybody) {
    return { ...cancel(whole, hasExpired ? EXPIRED : SELECTED, () => true), large: undefined };
  }
  const [type, after] = [attempt.message.type, attempt.written?.upTo];
  const part = whole.large || after ? await findPart(database, { type, draft, whole, after, size }) : whole;
  if (!selected) return part;
  const people = new Set(selected.people);
  // Whoever leaves a tenant is selected in all of its reminders, also in those that are not for them.
  const selectsAny = part.listed.some((person) => people.has(personKey(person)));
  return selectsAny ? cancel(part, SELECTED, (key) => people.has(key)) : part;
}

async function readSelected(
  database: Queryable,
  events: NotificationEvent[],
): Promise<Map<NotificationEvent, Selected | undefined>> {
  const reminders = events.filter(({ attempt }) => attempt.isReminder);
  const selected = await lookUpSelected(
    database,
    reminders.map(({ attempt: { message, published }, draft }) => ({
      event_id: message.event_id,
      type: message.type,
      draft,
      published,
    })),
  );
  return new Map(reminders.map((event, index) => [event, selected[index]]));
}

/** What some notifications come to: parts of one statement each, and the events that are left to wait on. */
export interface Addressed {
  parts: Iterable<AddressedEvent[]>;
  left: NotificationEvent[];
}

/** Events that have waited give one part, so that others get their turn. It may hold only a part of its last event. */
async function addressWaiting(
  database: Queryable,
  events: NotificationEvent[],
  failures: Failures,
): Promise<Addressed> {
  const drafts = events.map((event) => event.draft);
  const directory = await readDirectory(database, drafts, { countsLargeGroups: false });
  const selected = await readSelected(database, events);
  const part: AddressedEvent[] = [];
  let [size, taken] = [ROWS_PER_TURN, 0];
  for (const event of events) {
    if (size <= 0) break;
    taken++;
    const whole = recipientsOf(event, directory, failures);
    if (!whole) continue;
    const recipients = await nextPartOf(database, event, { whole, selected: selected.get(event), size });
    part.push({ attempt: event.attempt, draft: event.draft, text: event.text, recipients });
    size = recipients.upTo === undefined ? size - recipients.size : 0;
  }
  return { parts: [part], left: events.slice(taken) };
}

/**
 * Asks the directory whom each notification reaches. A part is worked out when it is asked for, so a batch's recipients
 * and translations are never all in memory. An event that has not waited is never divided.
 */
export async function address(
  database: Queryable,
  events: NotificationEvent[],
  failures: Failures,
): Promise<Addressed> {
  if (events[0]?.attempt.from === 'waiting') return addressWaiting(database, events, failures);
  const drafts = events.map((event) => event.draft);
  return { parts: intoParts(await readDirectory(database, drafts), events, failures), left: [] };
}
