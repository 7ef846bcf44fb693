import { groupKeys } from '../../../shared/audience/directory.js';
import type { Audience } from '../../../shared/catalog/audience.js';
import type { DirectoryChange, RecipientChange } from '../../../shared/catalog/interpret.js';
import type { Published } from '../../../shared/contract/message.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type {
  DirectoryEvent,
  InterpretedEvent,
  NotificationEvent,
  PostponedEvent,
  SelectionEvent,
} from '../attempt.js';
import { lookUpChanged, type StoredPerson } from '../sql/look-up-changed.js';

/** Events that can be stored kind by kind, in this order, as if each had been stored in its turn. No id occurs twice. */
export interface Segment {
  changes: DirectoryEvent[];
  selections: SelectionEvent[];
  postponed: PostponedEvent[];
  notifications: NotificationEvent[];
}

// A notification reads some keys of the directory, and a change touches some: those of groups, and one for each person.

const personKey = (kind: string, id: string): string => `${kind} ${id}`;

function keysRead(audience: Audience): string[] {
  return [
    ...groupKeys(audience),
    ...audience.accounts.map((id) => personKey('account', id)),
    ...audience.customers.map((id) => personKey('personal_customer', id)),
  ];
}

/** Follows the directory changes of one batch, in their order. */
class ChangeTracker {
  /** By person: the groups that the batch may have put them in so far. */
  private readonly joined = new Map<string, Set<string>>();
  private readonly changed = new Set<string>();

  private constructor(private readonly stored: Map<DirectoryChange, StoredPerson | undefined>) {}

  /** Asks the directory about the batch's people, where that can save a cut. */
  static async open(database: Queryable, events: InterpretedEvent[]): Promise<ChangeTracker> {
    const changes = events.flatMap((event) => ('changes' in event ? event.changes : []));
    const snapshots = changes.filter((change) => change.kind === 'recipient');
    const audiences = events.flatMap((event) => ('text' in event ? [event.draft.audience] : []));
    const isNeeded = snapshots.length > 0 && audiences.length > 0;
    const stored = isNeeded ? await lookUpChanged(database, snapshots, [...new Set(audiences.flatMap(groupKeys))]) : [];
    return new ChangeTracker(new Map(snapshots.map((snapshot, index) => [snapshot, stored[index]])));
  }

  /** The keys under which the change may make a difference. */
  keysTouched(change: DirectoryChange): string[] {
    if (change.kind === 'recipient') return this.keysOfSnapshot(change);
    if (change.kind === 'member') {
      this.groupsOf(personKey(change.recipient_kind, change.id)).add(`group:${change.group}`);
      return [`group:${change.group}`];
    }
    for (const id of [change.primary_account_id, change.salesperson_id]) {
      if (id !== null) this.groupsOf(personKey('account', id)).add(`shop:${change.id}`);
    }
    return [`shop:${change.id}`];
  }

  private keysOfSnapshot(snapshot: RecipientChange): string[] {
    const person = personKey(snapshot.recipient_kind, snapshot.id);
    const stored = this.stored.get(snapshot);
    if (stored?.isSame && !this.changed.has(person)) return [];
    this.changed.add(person);
    const groups = this.groupsOf(person);
    for (const role of snapshot.roles) groups.add(`role:${role}`);
    return [person, `everyone:${snapshot.recipient_kind}`, ...groups, ...(stored?.groupKeys ?? [])];
  }

  private groupsOf(person: string): Set<string> {
    const groups = this.joined.get(person) ?? new Set();
    this.joined.set(person, groups);
    return groups;
  }
}

/** The same sequence is the same outbox row, which may have a later time when the relay publishes it again. */
const isLater = (one: Published, other: Published): boolean =>
  one.seq !== other.seq && (one.at === other.at ? one.seq > other.seq : one.at > other.at);

/** A segment that is being filled. */
class OpenSegment {
  private readonly byId = new Map<string, InterpretedEvent>();
  private readonly notifications: NotificationEvent[] = [];
  private readonly postponed: PostponedEvent[] = [];
  /** The keys that the first `keyed` notifications read. Most batches have no change, and so never need them. */
  private readonly keys = new Set<string>();
  private keyed = 0;

  /** Whether the event can join without overtaking one that must come first. */
  accepts(event: InterpretedEvent, tracker: ChangeTracker | undefined): boolean {
    const touched = 'changes' in event && tracker && event.changes.flatMap((change) => tracker.keysTouched(change));
    const { event_id, digest } = event.attempt.message;
    const sameId = this.byId.get(event_id);
    if (sameId && sameId.attempt.message.digest !== digest) return false;
    if ('action' in event && event.action === 'erasure') return this.notifications.length + this.postponed.length === 0;
    if (!touched) return true;
    for (const { draft } of this.notifications.slice(this.keyed)) {
      for (const key of keysRead(draft.audience)) this.keys.add(key);
    }
    this.keyed = this.notifications.length;
    return !touched.some((key) => this.keys.has(key));
  }

  /** Adds an event. A repeat changes nothing, except that of directory events the last one published counts. */
  add(event: InterpretedEvent): void {
    const { event_id } = event.attempt.message;
    const earlier = this.byId.get(event_id);
    if (earlier && !('changes' in event && isLater(event.attempt.published, earlier.attempt.published))) return;
    this.byId.set(event_id, event);
    if ('text' in event) this.notifications.push(event);
    else if ('dueAt' in event) this.postponed.push(event);
  }

  close(): Segment {
    const events = [...this.byId.values()];
    return {
      changes: events.filter((event) => 'changes' in event),
      selections: events.filter((event) => 'action' in event),
      postponed: this.postponed,
      notifications: this.notifications,
    };
  }
}

/**
 * Cuts a batch where its order matters: before a directory event that may affect an earlier notification, before an
 * erasure, and before another content of an earlier event id. Other selectors go by the events' times instead.
 */
export async function cut(database: Queryable, events: InterpretedEvent[]): Promise<Segment[]> {
  const isMixed = events.some((event) => 'changes' in event) && events.some((event) => 'text' in event);
  const tracker = isMixed ? await ChangeTracker.open(database, events) : undefined;
  const segments: Segment[] = [];
  let open = new OpenSegment();
  for (const event of events) {
    if (!open.accepts(event, tracker)) {
      segments.push(open.close());
      open = new OpenSegment();
    }
    open.add(event);
  }
  return [...segments, open.close()];
}
