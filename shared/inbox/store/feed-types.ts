import type { Filters, NotificationItem } from '../../contract/http.js';
import type { FeedQuery } from '../query.js';
import type { Watchable } from './cell.js';

/** Where a user was in a feed. It is plain JSON, and holds neither a notification's text nor the user's id. */
export interface FeedPlace {
  query: FeedQuery;
  userHash?: number;
  asOf?: string;
  openedId?: string;
  thread?: { key: string; page: number } | null;
  action?: Action | null;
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
  /** Is waited for before the browser loads the route, where the host has no `navigate`. */
  beforeLoad?(): unknown;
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

/** How far a request has got. */
export type Progress = 'idle' | 'pending' | 'done' | 'failed';

/** A read-all, an archive-all, or the archiving of one row or its inverse. */
export interface Action {
  kind: 'read' | 'archive' | 'unarchive';
  /** `unconfirmed` got no answer. Each refresh then asks whether it has happened, also once it has `failed`. */
  status: Progress | 'unconfirmed';
  /** How far its undoing has got. */
  undo: Progress;
  /** How many rows it changed, unless its answer was lost and that is unknown. */
  count?: number;
  /** The rows that it is for: those that pass `filters`, or only the one with this `id`. */
  filters: Filters;
  id?: string;
  /** What undoes it: the server's token, or for one row whether that was read. */
  token?: string | null;
  wasRead?: boolean;
  /** When it began, in milliseconds since 1970. */
  time: number;
}

/** One page of notifications. */
export interface FeedState {
  query: FeedQuery;
  /** While `loading`, `items` are still those of the query before. A failed poll leaves a `ready` feed as it is. */
  status: 'loading' | 'ready' | 'error';
  /** Whether `query` and `action` are from a place that may be another user's. Do not show them meanwhile. */
  isRestoring: boolean;
  items: NotificationItem[];
  /** How many items match the filters, on all pages. */
  total: number;
  pageCount: number;
  /** How many notifications `readAll` would mark. */
  unread: number;
  /** How many unread ones have arrived that are not listed, counted or marked until `showNew`. */
  arrived: number;
  /** It stays in `items` even under `is_read: false`. */
  opened: Opened | null;
  /** The id of a row that was withdrawn, or expired, while it was the one opened or marked last. */
  removedId: string | null;
  thread: ThreadState | null;
  /** The last action. `readAll` and `undo` follow from it. */
  action: Action | null;
  readAll: Progress;
  /** Set if the last action can be undone, or has been. */
  undo: { count: number; status: Progress } | null;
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
  /** Archives what passes the filters, or only one thread of it. The result is in `action` and `undo`. */
  archiveAll(scope?: { thread?: string }): Promise<void>;
  /** Archives one notification, or brings it back. The result is in `action` and `undo`. */
  setArchived(item: NotificationItem, archived: boolean): Promise<void>;
  /** Takes back the last action. */
  undo(): Promise<void>;
  getPlace(): FeedPlace;
}
