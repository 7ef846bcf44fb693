import type { Filters, NotificationItem, NotificationPage } from '../../contract/http.js';
import { hasStatus, type InboxClient, toSearch } from '../client.js';
import type { FeedQuery } from '../query.js';
import { checkAction, withAction } from './action.js';
import { type Cell, createCell } from './cell.js';
import type { Feed, FeedOptions, FeedPlace, FeedState, ThreadState } from './feed-types.js';
import {
  afterMark,
  countPages,
  countRows,
  includesId,
  isThread,
  keepCurrent,
  loadPage,
  loadThread,
  rowsOf,
} from './pages.js';
import type { Accept, Source } from './source.js';
import type { Sync } from './sync.js';

const LOADING = { status: 'loading', opened: null, removedId: null, thread: null } as const;

const threadAt = (key: string, page: number): ThreadState => ({
  key,
  page,
  pageCount: page,
  status: 'loading',
  items: [],
});

/** The state of a feed that has yet to load this place. */
function stateAt({ query, userHash, openedId, thread, action }: FeedPlace): FeedState {
  return {
    ...LOADING,
    ...withAction(action),
    query,
    isRestoring: userHash !== undefined,
    items: [],
    total: 0,
    pageCount: 1,
    unread: 0,
    arrived: 0,
    opened: openedId ? { id: openedId, outcome: 'navigated' } : null,
    thread: thread ? threadAt(thread.key, thread.page) : null,
  };
}

/** The state of one list, and its loading. What a user does to its rows is in `opening.ts` and `bulk.ts`. */
export interface FeedModel extends Cell<FeedState>, Pick<Feed, 'getPlace' | 'setQuery' | 'reload' | 'showThread'> {
  /** Names the row that was opened or marked last, which stays listed. */
  setCurrent(id?: string): void;
  /** The query's filters and the tenant, as the server takes them. */
  getFilters(): Filters;
}

/** A list that loads with each refresh of `sync`, for as long as it has a subscriber. */
export function createFeedModel(sync: Sync, initialQuery: FeedQuery, options: FeedOptions): FeedModel {
  const { place = { query: initialQuery }, holdsStill } = options;
  // `asOf` is the list's `as_of` when its top was last shown, and `userHash` says whose that and the query are.
  let { asOf, userHash, openedId: currentId } = place;
  /** Whether the place is known to be the present user's. From then on, `forget` hears of any change of user. */
  let isVerified = false;
  const source: Source = {
    load,
    forget,
    fail,
    showRead,
    hasCount: true,
    snapshot() {
      const { query, items, total, unread, arrived, thread } = getState();
      return [{ page: 1, ...query }, items, total, unread, arrived, thread];
    },
  };
  const cell = createCell<FeedState>(stateAt(place), () => {
    const release = sync.watch(source);
    return () => {
      // No text is kept, and nothing is still being opened. `forget` keeps the place, for the same user's return.
      isVerified = false;
      release();
    };
  });
  const { getState } = cell;

  function setCurrent(id?: string): void {
    currentId = id;
  }

  function getPlace(): FeedPlace {
    const { query, opened, thread, action } = getState();
    return {
      query,
      userHash,
      asOf,
      openedId: opened?.id,
      action,
      thread: thread && { key: thread.key, page: thread.page },
    };
  }

  function getFilters(): Filters {
    const { page, page_size, threaded, q, ...filters } = getState().query;
    // A list takes an empty search for none, but read-all refuses it.
    return { ...filters, q: q?.trim() || undefined, tenant: sync.cell.getState().tenant };
  }

  /** Before the first answer the place is kept, since it may be the next user's. Another tenant keeps the filters. */
  function forget(isSameUser?: boolean): void {
    if (isVerified) clear({ ...(isSameUser ? getState().query : initialQuery), page: 1 });
    else cell.set(stateAt(getPlace()));
    if (!isSameUser) isVerified = false;
  }

  /** Drops everything that was loaded, and whatever was being opened. */
  function clear(query = initialQuery): void {
    asOf = currentId = userHash = undefined;
    cell.set(stateAt({ query }));
  }

  /** Loads another query. Only a later page of the same list stays at `asOf`: anything else shows the top. */
  function setQuery(change: FeedQuery): Promise<void> {
    const before = getState().query;
    const query = { ...before, page: 1, ...change };
    const isLaterPage = (query.page ?? 1) > 1 && toSearch({ ...before, page: query.page }) === toSearch(query);
    if (!isLaterPage) asOf = undefined;
    // It speaks of "these" rows.
    if (getState().action?.status === 'failed') cell.set(withAction());
    return loadWith({ query, arrived: isLaterPage ? getState().arrived : 0 });
  }

  function loadWith(change?: Partial<FeedState>): Promise<void> {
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

  async function load(client: InboxClient, accept: Accept): Promise<void> {
    if (getState().isRestoring) {
      if (userHash === sync.ownerHash()) cell.set({ isRestoring: false });
      else clear();
    }
    const { query, thread, action } = getState();
    const filters = getFilters();
    const showsTop = (query.page ?? 1) === 1 && !thread && !holdsStill?.();
    const keptId = currentId;

    async function ask(): Promise<() => void> {
      const checkedAction = await checkAction(client, action);
      const page = await loadPage(client, { ...query, ...filters }, asOf, showsTop, currentId);
      const threadPage = thread && (await loadThread(client, filters, thread, page.as_of));
      const rows = [...page.items, ...(threadPage?.items ?? [])];
      const countInFolder = (archived?: boolean): Promise<number> => countRows(client, { archived }, keptId);
      const hasLeft = keptId && !includesId(rows, keptId) && !(await countInFolder(query.archived));
      const isRemoved = hasLeft && !(await countInFolder(!query.archived));
      return () => {
        sync.showCount(page.unread_count, rows);
        if (hasLeft) currentId = undefined;
        if (isRemoved) cell.set({ removedId: keptId });
        if (getState().action === action) cell.set(withAction(checkedAction));
        show(page, threadPage);
      };
    }

    try {
      await accept(ask(), (showAnswers) => showAnswers());
    } catch (error) {
      // A remembered `as_of` that the server no longer takes must not fail every later refresh too.
      if (!asOf || !hasStatus(error, 400)) throw error;
      void setQuery({});
    }
  }

  function fail(isSignedOut?: boolean): void {
    const { status, thread } = getState();
    if (isSignedOut || status === 'loading') {
      cell.set({ status: 'error', items: [], unread: 0, arrived: 0, thread: null });
    } else if (thread?.status === 'loading') cell.set({ thread: { ...thread, status: 'error', items: [] } });
  }

  function showRead(id: string, read: boolean): NotificationItem | undefined {
    const item = rowsOf(getState()).find((row) => row.id === id && row.is_read !== read);
    if (item) cell.set(afterMark(getState(), id, read));
    return item;
  }

  function show(answer: NotificationPage, threadAnswer: NotificationPage | null): void {
    const { query, items: lastItems, thread: expanded } = getState();
    const items = keepCurrent(lastItems, answer.items, query, currentId);
    const pageCount = countPages(answer);
    asOf = answer.as_of;
    userHash = sync.ownerHash();
    isVerified = true;
    if (items.length === 0 && answer.page > pageCount) {
      void loadWith({ query: { ...query, page: pageCount } });
      return;
    }
    const isListed =
      threadAnswer && expanded && items.some((item) => isThread(item) && item.thread?.key === expanded.key);
    const thread: ThreadState | null = isListed
      ? {
          ...expanded,
          status: 'ready',
          items: keepCurrent(expanded.items, threadAnswer.items, query, currentId),
          pageCount: countPages(threadAnswer),
        }
      : null;
    cell.set({
      status: 'ready',
      items,
      total: answer.total,
      pageCount: Math.max(answer.page, pageCount),
      unread: answer.unread,
      arrived: answer.arrived ?? 0,
      thread,
    });
    if (!includesId(rowsOf(getState()), currentId)) currentId = undefined;
    if (thread && thread.page > thread.pageCount && !thread.items.length) void showThread(thread.key, thread.pageCount);
  }

  return { ...cell, getPlace, setQuery, reload: () => loadWith(), showThread, setCurrent, getFilters };
}
