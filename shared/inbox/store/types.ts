import type { Family } from '../../contract/constants.js';
import type { CategoryInfo, NotificationItem, TypeInfo, UnreadSummary } from '../../contract/http.js';
import type { FeedQuery } from '../query.js';
import type { Watchable } from './cell.js';
import type { LinkOptions } from './links.js';
import type { SessionOptions } from './session.js';

/** What `createInbox` takes. */
export interface InboxOptions extends SessionOptions, LinkOptions {}

/** The server's categories and types, named in one language. */
export interface Labels {
  categories: CategoryInfo[];
  types: TypeInfo[];
}

/** A mark or a mute that is not known to be saved. */
export interface Change {
  /** Whether the user wanted it read, or muted. */
  value: boolean;
  /** `unconfirmed` got no answer, and is still shown as wanted until the next refresh decides. */
  status: 'pending' | 'unconfirmed' | 'failed';
}

/** Changes by notification id, or by type. */
export type Changes = ReadonlyMap<string, Change>;

/** What is known of the whole inbox. */
export interface InboxState {
  /** The exact unread count, or null before the first answer. A failure leaves it as it was. */
  count: number | null;
  /** Unread counts by category. They are loaded only while an `admin` feed is watched. */
  summary: UnreadSummary | null;
  /** The categories that the user can receive. Like `types` and `mutedTypes`, they load with the first feed. */
  categories: CategoryInfo[] | null;
  types: TypeInfo[] | null;
  /** `categories` and `types` in each language that `watchLabels` has asked for. */
  labels: Record<string, Labels | undefined>;
  mutedTypes: string[] | null;
  /** The marks that are on their way or were not saved, by notification id. */
  marks: Changes;
  /** The same for mutes, by type. */
  mutes: Changes;
  /** `stale` after a refresh has failed; `signed-out` without a token that the server accepts. */
  connection: 'ok' | 'stale' | 'signed-out';
  /** Why the last refresh failed, or null. */
  error: unknown;
}

/** One user's inbox. It polls while it, or one of its feeds, has a subscriber. */
export interface Inbox extends Watchable<InboxState> {
  readonly family: Family;
  /** A list with filters and a page of its own, kept in step with the count and with every other feed. */
  feed(query?: FeedQuery, options?: FeedOptions): Feed;
  /** Loads the count and every watched feed now. It never rejects: see `error`. */
  refresh(): Promise<void>;
  /** Shows a notification as read at once, and tells the server. If that fails, the next refresh decides. */
  markRead(id: string): Promise<void>;
  /** The inverse of `markRead`. */
  markUnread(id: string): Promise<void>;
  /** Mutes a type or unmutes it, and resolves to whether that was saved. */
  setMuted(type: string, muted: boolean): Promise<boolean>;
  /** Has `labels[locale]` and `mutedTypes` loaded, until the returned function is called. */
  watchLabels(locale: string): () => void;
  /** Forgets everything and loads again. Call it when somebody signs in or out. */
  reset(): void;
  /** Goes to a route through the host's `navigate`. */
  navigate(route: string): Promise<void>;
  /** The URL of a route, through the host's `href`. */
  href(route: string): string;
}

/** Where a user was in a feed. It is plain JSON, and holds neither a notification's text nor the user's id. */
export interface FeedPlace {
  query: FeedQuery;
  userHash?: number;
  asOf?: string;
  openedId?: string;
  thread?: { key: string; page: number };
}

/** What a view can tell its feed. */
export interface FeedOptions {
  /** A place to return to, from `getPlace`. It is ignored if it was another user's. */
  place?: FeedPlace;
  /** Whether the rows must stay where they are, as when the top is scrolled away. Arrivals then wait in `arrived`. */
  holdsStill?(): boolean;
}

/**
 * How opening a notification ended: `read` if it has no target, `unavailable` if its target is gone, denied or
 * unknown to the host, `failed` if trying again may help, `cancelled` if the user had moved on.
 */
export type OpenOutcome = 'navigated' | 'read' | 'unavailable' | 'failed' | 'cancelled';

/** How to open a notification. */
export interface OpenOptions {
  newTab?: boolean;
  /** Called just before the host's `navigate`. */
  beforeNavigate?(): void;
}

/** The notification that was opened last. */
export interface Opened {
  id: string;
  outcome: OpenOutcome | 'pending';
  /** The URL of a new tab that the browser blocked. */
  blockedHref?: string;
}

/** One page of the thread that is expanded. */
export interface ThreadState {
  key: string;
  page: number;
  pageCount: number;
  status: FeedState['status'];
  items: NotificationItem[];
}

/** One page of notifications. */
export interface FeedState {
  query: FeedQuery;
  /** While `loading`, `items` are still those of the query before. A failed poll leaves a `ready` feed as it is. */
  status: 'loading' | 'ready' | 'error';
  items: NotificationItem[];
  /** How many items match the filters, on all pages. */
  total: number;
  pageCount: number;
  /** How many notifications `readAll` would mark. */
  unread: number;
  /** How many have arrived that are not listed, counted or marked until `showNew`. */
  arrived: number;
  /** It stays in `items` even under `is_read: false`. */
  opened: Opened | null;
  thread: ThreadState | null;
  readAll: 'idle' | 'pending' | 'done' | 'failed';
  /** The last read-all that can be undone: how many it marked, and how far its undoing has got. */
  undo: { count: number; token: string; status: FeedState['readAll'] } | null;
}

/** A list of notifications. It loads while it has a subscriber. */
export interface Feed extends Watchable<FeedState> {
  /** Changes the given filters or the page. Without a `page` it returns to the first. */
  setQuery(change: FeedQuery): Promise<void>;
  /** Loads again, showing `loading` meanwhile. */
  reload(): Promise<void>;
  /** Goes to the top of the list, with everything that has arrived. */
  showNew(): Promise<void>;
  /** Expands a thread to one of its pages, or with no key collapses it. */
  showThread(key?: string, page?: number): Promise<void>;
  /** What a click does: marks it read, then asks for its target, then navigates. */
  open(item: NotificationItem, options?: OpenOptions): Promise<OpenOutcome>;
  /** Marks one as read or unread without opening it, and resolves to whether that was saved. */
  setRead(id: string, read: boolean): Promise<boolean>;
  /** Marks what `unread` counts, or only one thread of it. The result is in `readAll` and `undo`. */
  readAll(scope?: { thread?: string }): Promise<void>;
  /** Makes unread again what the last read-all marked. */
  undo(): Promise<void>;
  getPlace(): FeedPlace;
}
