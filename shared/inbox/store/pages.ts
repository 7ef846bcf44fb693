// What a feed asks the server for, and how the answers meet the rows that are on show.
import type { Filters, ListQuery, NotificationItem, NotificationPage } from '../../contract/http.js';
import type { InboxClient } from '../client.js';
import type { FeedQuery } from '../query.js';
import type { FeedState, ThreadState } from './feed-types.js';

const THREAD_PAGE_SIZE = 10;

/**
 * The query's page. A list stays as it was at `asOf`, and only counts what has `arrived`, unless the reader would see
 * the arrivals and would keep their current row. Read-all goes as far as the `as_of` that this returns.
 */
export async function loadPage(
  client: InboxClient,
  query: ListQuery,
  asOf: string | undefined,
  showsTop: boolean,
  currentId?: string,
): Promise<NotificationPage> {
  if (!asOf || (showsTop && !currentId)) return client.list(query);
  const held = await client.list({ ...query, as_of: asOf, since: asOf });
  if (!held.arrived) return held;
  const latest = await client.list(query);
  if (showsTop && includesId(latest.items, currentId)) return latest;
  // What arrives as read, as a muted row does, is no news.
  return { ...held, arrived: Math.max(0, latest.unread - held.unread) };
}

/** A page of a thread's rows, under the same filters and `as_of` as the list around it. */
export function loadThread(
  client: InboxClient,
  filters: Filters,
  { key, page }: ThreadState,
  asOf: string,
): Promise<NotificationPage> {
  return client.list({ ...filters, thread: key, page, page_size: THREAD_PAGE_SIZE, as_of: asOf });
}

/** How many rows pass the filters, of all or of the one with this `id`. No route takes an id, so two counts tell. */
export async function countRows(client: InboxClient, filters: Filters, id?: string): Promise<number> {
  const countUpTo = async (up_to_id?: string): Promise<number> =>
    (await client.list({ ...filters, up_to_id, page_size: 1 })).total;
  return (await countUpTo(id)) - (id ? await countUpTo(`${BigInt(id) - 1n}`) : 0);
}

/** Whether an item stands for several rows. */
export function isThread({ thread }: NotificationItem): boolean {
  return Boolean(thread && thread.count > 1);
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
  const passesFilter = is_read !== !current?.is_read;
  if (!current || passesFilter || includesId(after, currentId)) return after;
  // If it stood for a thread, it goes on doing so, in place of the thread's next row.
  const successor = after.find(({ thread }) => thread && thread.key === current.thread?.key);
  const thread = successor?.thread ? { ...successor.thread, count: successor.thread.count + 1 } : null;
  const items = after.filter((item) => item !== successor);
  items.splice(index, 0, current.thread ? { ...current, thread, severity: (successor ?? current).severity } : current);
  return items;
}

/** Every row that a feed has: its page's, then those of its expanded thread. */
export function rowsOf({ items, thread }: FeedState): NotificationItem[] {
  return [...items, ...(thread?.items ?? [])];
}

/** An unread count after one of its rows is marked as read or unread. */
export function adjustUnread(unread: number, read: boolean): number {
  return Math.max(0, unread + (read ? -1 : 1));
}

/** Whether the row with this id is among them. */
export function includesId(rows: NotificationItem[], id?: string): boolean {
  return rows.some((row) => row.id === id);
}

/** What changes in a feed when one of its rows is marked as read or unread. */
export function afterMark(state: FeedState, id: string, read: boolean): Partial<FeedState> {
  const { thread } = state;
  const expandedKey = thread && includesId(thread.items, id) && thread.key;
  const mark = (item: NotificationItem): NotificationItem => {
    const result = item.id === id ? { ...item, is_read: read, read_at: read ? new Date().toISOString() : null } : item;
    if (!item.thread || (item.id !== id && item.thread.key !== expandedKey)) return result;
    return { ...result, thread: { ...item.thread, unread: adjustUnread(item.thread.unread, read) } };
  };
  return {
    items: state.items.map(mark),
    thread: thread && { ...thread, items: thread.items.map(mark) },
    // Under this filter, read-all has nothing to mark.
    unread: state.query.is_read ? 0 : adjustUnread(state.unread, read),
  };
}
