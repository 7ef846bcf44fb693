import type { Category, Family } from '../../contract/constants.js';
import type { ListQuery, NotificationItem, TypeInfo, UnreadSummary } from '../../contract/http.js';
import type { Watchable } from './cell.js';
import type { LinkOptions } from './links.js';
import type { SessionOptions } from './session.js';

/** What `createInbox` takes. */
export interface InboxOptions extends SessionOptions, LinkOptions {}

/** What is known of the whole inbox. */
export interface InboxState {
  /** The exact unread count, or null before the first answer. A failure leaves it as it was. */
  count: number | null;
  /** Unread counts by category. Like `types`, it is loaded only while an `admin` feed is watched. */
  summary: UnreadSummary | null;
  /** The choices of a type filter. */
  types: TypeInfo[] | null;
  /** Why the last refresh failed, or null. */
  error: unknown;
}

/** One user's inbox. It polls while it, or one of its feeds, has a subscriber. */
export interface Inbox extends Watchable<InboxState> {
  readonly family: Family;
  /** A list with filters and a page of its own, kept in step with the count and with every other feed. */
  feed(query?: FeedQuery): Feed;
  /** Loads the count and every watched feed now. It never rejects: see `error`. */
  refresh(): Promise<void>;
  /** Shows a notification as read at once, and tells the server. If that fails, the next refresh decides. */
  markRead(id: string): Promise<void>;
  /** Forgets everything and loads again. Call it when somebody signs in or out. */
  reset(): void;
  /** Goes to a route through the host's `navigate`. */
  navigate(route: string): Promise<void>;
}

/** A feed's filters and page. */
export type FeedQuery = Omit<ListQuery, 'cursor'>;

/**
 * How opening a notification ended: `read` if it has no target, `unavailable` if its target is gone, denied or
 * unknown to the host, `failed` if trying again may help, `cancelled` if the user had moved on.
 */
export type OpenOutcome = 'navigated' | 'read' | 'unavailable' | 'failed' | 'cancelled';

/** One page of notifications. */
export interface FeedState {
  query: FeedQuery;
  /** While `loading`, `items` are still those of the query before. A failed poll leaves a `ready` feed as it is. */
  status: 'loading' | 'ready' | 'error';
  items: NotificationItem[];
  /** How many match the filters, on all pages. */
  total: number;
  pageCount: number;
  /** The notification that was opened last. It stays in `items` even under `is_read: false`. */
  opened: { id: string; outcome: OpenOutcome | 'pending' } | null;
  readAll: 'idle' | 'pending' | 'done' | 'failed';
}

/** A list of notifications. It loads while it has a subscriber. */
export interface Feed extends Watchable<FeedState> {
  /** Changes the given filters or the page. Without a `page` it returns to the first. */
  setQuery(change: FeedQuery): Promise<void>;
  /** Loads again, showing `loading` meanwhile. */
  reload(): Promise<void>;
  /** What a click does: marks it read, then asks for its target, then navigates. */
  open(item: NotificationItem): Promise<OpenOutcome>;
  /** Marks the query's categories as read, on every page, as far as the last refresh. The result is in `readAll`. */
  readAll(): Promise<void>;
}

/** How many of the given categories are unread; without a summary, how many are at most. */
export function unreadIn({ count, summary }: InboxState, categories: readonly Category[] = []): number | null {
  return summary && categories.length > 0 ? categories.reduce((sum, name) => sum + summary[name], 0) : count;
}
