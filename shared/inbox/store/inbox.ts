import { CATEGORIES, type Category } from '../../contract/constants.js';
import type { NotificationItem } from '../../contract/http.js';
import { checkOptions } from '../client.js';
import { FeedModel, type FeedOwner } from './feed.js';
import { navigate, routeTo } from './links.js';
import { Sync } from './sync.js';
import { type Inbox, type InboxOptions, type OpenOutcome, unreadIn } from './types.js';
import { readUpTo } from './watermark.js';

/** Creates the store that the components share. It does nothing until something subscribes. */
export function createInbox(options: InboxOptions): Inbox {
  checkOptions(options);
  const sync = new Sync(options);
  const subscriptions = new Map<FeedModel, () => void>();

  /** Shows `amount` notifications as read, in the counts and in every feed. `left` gives a category's new count. */
  function showRead(
    amount: number,
    matches: (item: NotificationItem) => boolean,
    left: (category: Category, unread: number) => number,
  ): void {
    const before = sync.cell.getState();
    const count = before.count && Math.max(0, before.count - amount);
    const summary = before.summary && { ...before.summary, total: count ?? 0 };
    if (summary) for (const name of CATEGORIES) summary[name] = Math.max(0, left(name, summary[name]));
    sync.cell.set({ count, summary });
    for (const feed of sync.feeds) feed.showRead(matches);
  }

  async function markRead(id: string): Promise<void> {
    const copies = [...sync.feeds].flatMap((feed) => feed.state.items).filter((item) => item.id === id);
    const unread = copies.find((item) => !item.is_read);
    if (copies.length > 0 && !unread) return;
    if (unread) {
      showRead(
        1,
        (item) => item.id === id,
        (name, count) => (name === unread.category ? count - 1 : count),
      );
    }
    const write = sync.send((client) => client.markRead(id));
    sync.afterWrite(write);
    await write.catch(() => undefined);
  }

  function readAll(category: Category[] | undefined): Promise<void> {
    const chosen = (name: Category): boolean => !category?.length || category.includes(name);
    const { unseen } = sync.watermark;
    const counted = category?.length ? unreadIn(sync.cell.getState(), category) : null;
    const mark = { ...sync.watermark, unseen: Math.min(unseen, counted ?? unseen) };
    // Unlike a click, it is shown only once it has happened: nobody would notice it being quietly taken back.
    const write = sync
      .send((client) => readUpTo(client, mark, category))
      .then(({ count, id }) =>
        showRead(
          count,
          (item) => chosen(item.category) && BigInt(item.id) <= id,
          (name, unread) => (chosen(name) ? 0 : unread),
        ),
      );
    sync.afterWrite(write);
    return write;
  }

  async function follow(item: NotificationItem, wanted: () => boolean): Promise<OpenOutcome> {
    if (options.family !== 'admin' || !item.ref_type) return 'read';
    const target = await sync.send((client) => client.target(item.id)).catch(() => undefined);
    if (!wanted()) return 'cancelled';
    if (!target) return 'failed';
    try {
      const route = routeTo(target, options);
      if (!route) return 'unavailable';
      await navigate(route, options);
      return 'navigated';
    } catch (error) {
      // The host's own route builder or router threw, which its developers need to see.
      console.error(error);
      return 'failed';
    }
  }

  function watch(feed: FeedModel, watched: boolean): void {
    if (watched) {
      sync.feeds.add(feed);
      subscriptions.set(
        feed,
        sync.cell.subscribe(() => undefined),
      );
      void sync.refresh();
    } else {
      sync.feeds.delete(feed);
      subscriptions.get(feed)?.();
      subscriptions.delete(feed);
    }
  }

  const refresh = (): Promise<void> => sync.refresh();
  const owner: FeedOwner = { watch, refresh, markRead, readAll, follow };
  // Vue leaves a frozen object out of its reactive proxies, so the store stays the same object everywhere.
  return Object.freeze({
    family: options.family,
    getState: sync.cell.getState,
    subscribe: sync.cell.subscribe,
    feed: (query = {}) => new FeedModel(owner, query).feed,
    refresh,
    markRead,
    reset: () => sync.reset(),
    navigate: (route) => navigate(route, options),
  } satisfies Inbox);
}
