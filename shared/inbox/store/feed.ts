import type { NotificationItem, NotificationPage } from '../../contract/http.js';
import { hasStatus, type InboxClient } from '../client.js';
import { type FeedQuery, searchOf } from '../query.js';
import { type Cell, createCell } from './cell.js';
import { afterMark, countPages, keepCurrent, loadPage, loadThread, rowsOf } from './pages.js';
import type { Accept, ShowCount, WatchedFeed } from './refresh.js';
import type { Sync } from './sync.js';
import type { Feed, FeedOptions, FeedPlace, FeedState, ThreadState } from './types.js';

const LOADING = { status: 'loading', opened: null, thread: null, readAll: 'idle' } as const;
const NO_ITEMS = { items: [], total: 0, pageCount: 1, unread: 0, arrived: 0 };

const threadAt = (key: string, page: number): ThreadState => ({
  key,
  page,
  pageCount: page,
  status: 'loading',
  items: [],
});

/** The state of one list, and its loading. What a user does to its rows is in `actions.ts`. */
export interface FeedModel extends Cell<FeedState>, Pick<Feed, 'getPlace' | 'setQuery' | 'reload' | 'showThread'> {
  /** Names the row that was opened or marked last, which stays listed. */
  setCurrent(id?: string): void;
}

/** A list that loads with each refresh of `sync`, for as long as it has a subscriber. */
export function createFeedModel(sync: Sync, initialQuery: FeedQuery, options: FeedOptions): FeedModel {
  const { place = { query: initialQuery }, holdsStill } = options;
  // `asOf` is the list's `as_of` when its top was last shown, and `userHash` says whose that and the query are.
  let { asOf, userHash, openedId: currentId } = place;
  let hasLoaded = false;
  let release: (() => void) | undefined;
  const watchedFeed: WatchedFeed = { load, fail, hideItems, showRead, forgetUser };
  const initial: FeedState = {
    ...LOADING,
    ...NO_ITEMS,
    query: place.query,
    opened: currentId ? { id: currentId, outcome: 'navigated' } : null,
    thread: place.thread ? threadAt(place.thread.key, place.thread.page) : null,
    undo: null,
  };
  const cell = createCell(initial, (watched) => {
    if (watched) {
      sync.feeds.add(watchedFeed);
      // The inbox polls for as long as it has a subscriber.
      release = sync.cell.subscribe(() => undefined);
      void sync.refresh();
    } else {
      sync.feeds.delete(watchedFeed);
      clear(getState().query);
      release?.();
    }
  });
  const { getState } = cell;

  function setCurrent(id?: string): void {
    currentId = id;
  }

  function getPlace(): FeedPlace {
    const { query, opened, thread } = getState();
    const place = { query, userHash, asOf, openedId: opened?.id };
    return thread ? { ...place, thread: { key: thread.key, page: thread.page } } : place;
  }

  /** Before the first answer the place is kept, since it may be that user's. */
  function forgetUser(): void {
    if (hasLoaded) clear();
    else cell.set({ status: 'loading' });
  }

  /** Drops everything that was loaded, and whatever was being opened. */
  function clear(query = initialQuery): void {
    hasLoaded = false;
    asOf = currentId = userHash = undefined;
    cell.set({ ...LOADING, ...NO_ITEMS, query, undo: null });
  }

  /** Loads another query. Only a later page of the same list stays at `asOf`: anything else shows the top. */
  function setQuery(change: FeedQuery): Promise<void> {
    const before = getState().query;
    const query = { ...before, page: 1, ...change };
    const isLaterPage = (query.page ?? 1) > 1 && searchOf({ ...before, page: query.page }) === searchOf(query);
    if (!isLaterPage) asOf = undefined;
    return reload({ query, arrived: isLaterPage ? getState().arrived : 0 });
  }

  function reload(change?: Partial<FeedState>): Promise<void> {
    currentId = undefined;
    cell.set({ ...LOADING, ...change });
    return sync.refresh();
  }

  /** Expands a thread, or collapses it. While another of its pages loads, the last one stays. */
  async function showThread(key?: string, page = 1): Promise<void> {
    const { thread } = getState();
    if (!key) return cell.set({ thread: null });
    cell.set({ thread: thread?.key === key ? { ...thread, page, status: 'loading' } : threadAt(key, page) });
    await sync.refresh();
  }

  async function load(client: InboxClient, accept: Accept, showCount: ShowCount): Promise<void> {
    const currentHash = sync.session.userHash();
    if ((userHash ?? currentHash) !== currentHash) clear();
    const { query, thread } = getState();
    const showsTop = (query.page ?? 1) === 1 && !thread && !holdsStill?.();
    const loadBoth = async (): Promise<[NotificationPage, NotificationPage | null]> => {
      const page = await loadPage(client, query, { asOf, showsTop, currentId });
      return [page, thread && (await loadThread(client, query, thread, page.as_of))];
    };
    try {
      await accept(loadBoth(), ([page, threadPage]) => {
        showCount(page.unread_count, [...page.items, ...(threadPage?.items ?? [])]);
        if (sync.feeds.has(watchedFeed)) show(page, threadPage);
      });
    } catch (error) {
      // A remembered `as_of` that the server no longer takes must not fail every later refresh too.
      if (!asOf || !hasStatus(error, 400)) throw error;
      void setQuery({});
    }
  }

  function fail(): void {
    const { status, thread } = getState();
    if (status === 'loading') hideItems();
    else if (thread?.status === 'loading') cell.set({ thread: { ...thread, status: 'error', items: [] } });
  }

  function hideItems(): void {
    cell.set({ status: 'error', items: [], unread: 0, arrived: 0, thread: null });
  }

  function showRead(id: string, read: boolean): NotificationItem | undefined {
    const item = rowsOf(getState()).find((row) => row.id === id && row.is_read !== read);
    if (item) cell.set(afterMark(getState(), id, read));
    return item;
  }

  function show(answer: NotificationPage, threadAnswer: NotificationPage | null): void {
    const { query, readAll } = getState();
    const items = keepCurrent(getState().items, answer.items, query, currentId);
    const pageCount = countPages(answer);
    asOf = answer.as_of;
    userHash = sync.session.userHash();
    hasLoaded = true;
    if (items.length === 0 && answer.page > pageCount) {
      void reload({ query: { ...query, page: pageCount }, readAll });
      return;
    }
    const isListed = items.some(({ thread }) => thread && thread.count > 1 && thread.key === getState().thread?.key);
    cell.set({
      status: 'ready',
      items,
      total: answer.total,
      pageCount: Math.max(answer.page, pageCount),
      unread: query.is_read ? 0 : answer.unread,
      arrived: answer.arrived ?? 0,
      thread: isListed && threadAnswer ? threadFrom(threadAnswer) : null,
    });
    if (!rowsOf(getState()).some(({ id }) => id === currentId)) currentId = undefined;
    const { thread } = getState();
    if (thread && thread.page > thread.pageCount && !thread.items.length) void showThread(thread.key, thread.pageCount);
  }

  function threadFrom(answer: NotificationPage): ThreadState | null {
    const { thread, query } = getState();
    const items = keepCurrent(thread?.items ?? [], answer.items, query, currentId);
    return thread && { ...thread, status: 'ready', items, pageCount: countPages(answer) };
  }

  return { ...cell, getPlace, setQuery, reload, showThread, setCurrent };
}
