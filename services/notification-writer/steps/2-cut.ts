import { namesGroups } from '../../../shared/audience/directory.js';
import type { Audience } from '../../../shared/catalog/audience.js';
import type { DirectoryChange } from '../../../shared/catalog/interpret.js';
import type { Published } from '../../../shared/contract/message.js';
import type { DirectoryEvent, InterpretedEvent, NotificationEvent, WithdrawalEvent } from '../attempt.js';

/** Events that can be stored kind by kind, in this order, as if each had been stored in its turn. No id occurs twice. */
export interface Segment {
  changes: DirectoryEvent[];
  withdrawals: WithdrawalEvent[];
  notifications: NotificationEvent[];
}

function mayAffect(change: DirectoryChange, audience: Audience): boolean {
  if (change.kind === 'shop') return audience.shops.includes(change.id);
  if (change.kind === 'member') return audience.groups.includes(change.group);
  const named = change.recipient_kind === 'account' ? audience.accounts : audience.customers;
  return namesGroups(audience) || named.includes(change.id);
}

const isLater = (one: Published, other: Published): boolean =>
  one.at === other.at ? one.seq > other.seq : one.at > other.at;

/** A segment that is being filled. */
class OpenSegment {
  private readonly byId = new Map<string, InterpretedEvent>();
  private readonly notifications: NotificationEvent[] = [];

  /** Whether the event can join without overtaking one that must come first. */
  accepts(event: InterpretedEvent): boolean {
    const { event_id, digest } = event.attempt.message;
    const sameId = this.byId.get(event_id);
    if (sameId && sameId.attempt.message.digest !== digest) return false;
    return !('change' in event && this.notifications.some(({ draft }) => mayAffect(event.change, draft.audience)));
  }

  /** Adds an event. A repeat changes nothing, except that of directory events the last one published counts. */
  add(event: InterpretedEvent): void {
    const { event_id } = event.attempt.message;
    const earlier = this.byId.get(event_id);
    if (earlier && !('change' in event && isLater(event.attempt.published, earlier.attempt.published))) return;
    this.byId.set(event_id, event);
    if ('draft' in event) this.notifications.push(event);
  }

  close(): Segment {
    const events = [...this.byId.values()];
    return {
      changes: events.filter((event) => 'change' in event),
      withdrawals: events.filter((event) => 'withdrawal' in event),
      notifications: this.notifications,
    };
  }
}

/**
 * Cuts a batch where its order matters: before a directory event that may affect an earlier notification, and before
 * another content of an earlier event id. A withdrawal needs no cut, since it goes by the time of publishing.
 */
export function cut(events: InterpretedEvent[]): Segment[] {
  const segments: Segment[] = [];
  let open = new OpenSegment();
  for (const event of events) {
    if (!open.accepts(event)) {
      segments.push(open.close());
      open = new OpenSegment();
    }
    open.add(event);
  }
  return [...segments, open.close()];
}
