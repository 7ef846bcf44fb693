// What a feed asks the server for, and how the answers meet the rows that are on show.
import type { NotificationItem, NotificationPage } from '../../contract/http.js';
import type { InboxClient } from '../client.js';
import type { FeedQuery } from '../query.js';
import type { FeedState, ThreadState } from './types.js';

const THREAD_PAGE_SIZE = 10;

/** What a reader has in front of them. */
interface Reading {
  /** The list's `as_of` when its top was last shown. */
  asOf: string | undefined;
  /** Whether the top is on show now, so that arrivals may be put there. */
  showsTop: boolean;
  /** The row that was opened or marked last, which arrivals must not push away. */
  currentId: string | undefined;
}

/**
 * The query's page. A list stays as it was at `asOf`, and only counts what has `arrived`, unless the reader would see
 * the arrivals and would keep their current row. Read-all goes as far as the `as_of` that this returns.
 */
export async function loadPage(client: InboxClient, query: FeedQuery, reading: Reading): Promise<NotificationPage> {
  const { asOf, showsTop, currentId } = reading;
  if (!asOf || (showsTop && !currentId)) return client.list(query);
  const held = { ...(await client.list({ ...query, as_of: asOf, since: asOf })), as_of: asOf };
  if (!showsTop || !held.arrived) return held;
  const latest = await client.list(query);
  return latest.items.some(({ id }) => id === currentId) ? latest : held;
}

/** A page of a thread's rows, under the same filters and `as_of` as the list around it. */
export function loadThread(
  client: InboxClient,
  query: FeedQuery,
  { key, page }: ThreadState,
  asOf: string,
): Promise<NotificationPage> {
  return client.list({ ...query, threaded: undefined, thread: key, page, page_size: THREAD_PAGE_SIZE, as_of: asOf });
}

/** How many pages the answer's list has. An empty list has one. */
export function countPages({ total, page_size }: NotificationPage): number {
  return Math.max(1, Math.ceil(total / page_size));
}

/** The new rows, with the current one still in its place if it is gone only because it no longer passes `is_read`. */
export function keepCurrent(
  before: NotificationItem[],
  after: NotificationItem[],
  { is_read }: FeedQuery,
  currentId: string | undefined,
): NotificationItem[] {
  const index = before.findIndex(({ id }) => id === currentId);
  const current = before[index];
  if (!current || is_read !== !current.is_read || after.some(({ id }) => id === currentId)) return after;
  // If it stood for a thread, it goes on doing so, in place of the thread's next row.
  const successor = after.find(({ thread }) => thread && thread.key === current.thread?.key);
  const thread = successor?.thread ? { ...successor.thread, count: successor.thread.count + 1 } : null;
  const items = after.filter((item) => item !== successor);
  items.splice(index, 0, current.thread ? { ...current, thread } : current);
  return items;
}

/** Every row that a feed has: its page's, then those of its expanded thread. */
export function rowsOf({ items, thread }: FeedState): NotificationItem[] {
  return [...items, ...(thread?.items ?? [])];
}

/** The item as it is once it has been marked. */
function marked(item: NotificationItem, read: boolean): NotificationItem {
  return item.is_read === read ? item : { ...item, is_read: read, read_at: read ? new Date().toISOString() : null };
}

/** What changes in a feed when one of its rows is marked as read or unread. */
export function afterMark(state: FeedState, id: string, read: boolean): Partial<FeedState> {
  const { thread } = state;
  const adjust = (unread: number): number => Math.max(0, unread + (read ? -1 : 1));
  const expandedKey = thread?.items.some((item) => item.id === id) && thread.key;
  const mark = (item: NotificationItem): NotificationItem => {
    const result = item.id === id ? marked(item, read) : item;
    if (!item.thread || (item.id !== id && item.thread.key !== expandedKey)) return result;
    return { ...result, thread: { ...item.thread, unread: adjust(item.thread.unread) } };
  };
  return {
    items: state.items.map(mark),
    thread: thread && { ...thread, items: thread.items.map(mark) },
    // Under this filter, read-all has nothing to mark.
    unread: state.query.is_read ? 0 : adjust(state.unread),
  };
}

/** What changes in a feed when read-all has marked `count` rows: all of them, or those of one thread. */
export function afterReadAll(state: FeedState, count: number, key: string | undefined): Partial<FeedState> {
  const { thread } = state;
  const mark = (item: NotificationItem): NotificationItem => ({
    ...marked(item, true),
    ...(item.thread && { thread: { ...item.thread, unread: 0 } }),
  });
  return {
    items: state.items.map((item) => (!key || item.thread?.key === key ? mark(item) : item)),
    thread: thread && (!key || thread.key === key) ? { ...thread, items: thread.items.map(mark) } : thread,
    unread: key ? Math.max(0, state.unread - count) : 0,
  };
}
