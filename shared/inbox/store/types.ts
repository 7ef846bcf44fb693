import type { Family } from '../../contract/constants.js';
import type { CategoryInfo, NotificationItem, TypeInfo, UnreadSummary } from '../../contract/http.js';
import type { FeedQuery } from '../query.js';
import type { Watchable } from './cell.js';
import type { Feed, FeedOptions } from './feed-types.js';
import type { LinkOptions } from './links.js';
import type { PollOptions } from './poller.js';
import type { SessionOptions } from './session.js';

/** The id of a tenant or a target. */
export type Id = string | number;

/** What `createInbox` takes. */
export interface InboxOptions extends SessionOptions, LinkOptions, PollOptions {
  /** Shows only this tenant's notifications, and those without a tenant. */
  tenant?: Id | null;
}

/** The number of unread notifications of each target, by its id. It is 0 until it is known. */
export type TargetCounts = Readonly<Record<string, number>>;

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

/** Marks by notification id. */
export type Changes = ReadonlyMap<string, Change>;

/** What is known of the whole inbox. */
export interface InboxState {
  /** Is replaced when the user changes, and by `reset`. No two stores have the same. */
  userKey: symbol;
  /** The tenant that the count and every list are held to, if any. */
  tenant?: string | undefined;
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
  /** Shows a notification as read at once, and tells the server. It resolves to false if what it showed was not saved. */
  markRead(id: string): Promise<boolean>;
  /** The inverse of `markRead`. */
  markUnread(id: string): Promise<boolean>;
  /** Mutes a type or unmutes it, and resolves to whether that was saved. */
  setMuted(type: string, muted: boolean): Promise<boolean>;
  /**
   * Has `labels[locale]` loaded and `mutedTypes` polled, until the returned function is called. While `showsMutes`
   * returns false, the latter is loaded only once.
   */
  watchLabels(locale: string, showsMutes?: () => boolean): () => void;
  /** Holds the count and every list to another tenant, or with `null` to none. */
  setTenant(id: Id | null | undefined): void;
  /**
   * Calls `listener` with each batch of new unread notifications, the newest 50 at most, until the returned function is
   * called. What was there at the first load, for this user and tenant, is not new.
   */
  onArrive(listener: (items: NotificationItem[]) => void): () => void;
  /** Marks every notification about a target as read, and resolves to whether that was saved. */
  markTargetRead(type: string, id: Id): Promise<boolean>;
  /** The unread counts of these targets. They are polled while they have a subscriber. */
  watchTargets(type: string, ids: readonly Id[]): Watchable<TargetCounts>;
  /** Forgets everything and loads again. Call it when somebody signs in or out. */
  reset(): void;
  /** Goes to a route through the host's `navigate`. Without one, it waits for `beforeLoad` and loads the route. */
  navigate(route: string, beforeLoad?: () => unknown): Promise<void>;
  /** The URL of a route, through the host's `href`. */
  href(route: string): string;
}
