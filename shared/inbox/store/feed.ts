import type { NotificationItem, NotificationPage } from '../../contract/http.js';
import { hasStatus, type InboxClient } from '../client.js';
import { type FeedQuery, searchOf } from '../query.js';
import { type Cell, createCell } from './cell.js';
import { afterMark, countPages, keepCurrent, loadPage, loadThread, rowsOf } from './pages.js';
import type { Accept, Sync } from './sync.js';
import type { FeedOptions, FeedPlace, FeedState, ThreadState } from './types.js';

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
export class FeedModel {
  readonly cell: Cell<FeedState>;
  /** The list's `as_of` when its top was last shown. */
  asOf: string | undefined;
  /** The row that was opened or marked last. */
  currentId: string | undefined;
  readonly #sync: Sync;
  readonly #initialQuery: FeedQuery;
  readonly #holdsStill: FeedOptions['holdsStill'];
  /** Whose query and `asOf` these are. */
  #userHash: number | undefined;
  #hasLoaded = false;

  constructor(sync: Sync, query: FeedQuery, { place = { query }, holdsStill }: FeedOptions) {
    this.#sync = sync;
    this.#initialQuery = query;
    this.#holdsStill = holdsStill;
    this.#userHash = place.userHash;
    this.asOf = place.asOf;
    this.currentId = place.openedId;
    const initial: FeedState = {
      ...LOADING,
      ...NO_ITEMS,
      query: place.query,
      opened: place.openedId ? { id: place.openedId, outcome: 'navigated' } : null,
      thread: place.thread ? threadAt(place.thread.key, place.thread.page) : null,
      undo: null,
    };
    let release: (() => void) | undefined;
    this.cell = createCell(initial, (watched) => {
      if (watched) {
        sync.feeds.add(this);
        // The inbox polls for as long as it has a subscriber.
        release = sync.cell.subscribe(() => undefined);
        void sync.refresh();
      } else {
        sync.feeds.delete(this);
        this.#clear(this.state.query);
        release?.();
      }
    });
  }

  get state(): FeedState {
    return this.cell.getState();
  }

  /** Where the user is. */
  getPlace(): FeedPlace {
    const { query, opened, thread } = this.state;
    const place = { query, userHash: this.#userHash, asOf: this.asOf, openedId: opened?.id };
    return thread ? { ...place, thread: { key: thread.key, page: thread.page } } : place;
  }

  /** Starts again for another user. Before the first answer the place is kept, since it may be that user's. */
  forgetUser(): void {
    if (this.#hasLoaded) this.#clear();
    else this.cell.set({ status: 'loading' });
  }

  /** Drops everything that was loaded, and whatever was being opened. */
  #clear(query = this.#initialQuery): void {
    this.#hasLoaded = false;
    this.asOf = this.currentId = this.#userHash = undefined;
    this.cell.set({ ...LOADING, ...NO_ITEMS, query, undo: null });
  }

  /** Loads another query. Only a later page of the same list stays at `asOf`: anything else shows the top. */
  setQuery(change: FeedQuery): Promise<void> {
    const before = this.state.query;
    const query = { ...before, page: 1, ...change };
    const isLaterPage = (query.page ?? 1) > 1 && searchOf({ ...before, page: query.page }) === searchOf(query);
    if (!isLaterPage) this.asOf = undefined;
    return this.reload({ query, arrived: isLaterPage ? this.state.arrived : 0 });
  }

  /** Loads again, showing `loading` meanwhile. */
  reload(change?: Partial<FeedState>): Promise<void> {
    this.currentId = undefined;
    this.cell.set({ ...LOADING, ...change });
    return this.#sync.refresh();
  }

  /** Expands a thread, or collapses it. While another of its pages loads, the last one stays. */
  async showThread(key?: string, page = 1): Promise<void> {
    const { thread } = this.state;
    if (!key) return this.cell.set({ thread: null });
    this.cell.set({ thread: thread?.key === key ? { ...thread, page, status: 'loading' } : threadAt(key, page) });
    await this.#sync.refresh();
  }

  /** This feed's part of a refresh. */
  async load(client: InboxClient, accept: Accept, showCount: (count: number) => void): Promise<void> {
    const { userHash } = this.#sync.session;
    if ((this.#userHash ?? userHash) !== userHash) this.#clear();
    const { query, thread } = this.state;
    const showsTop = (query.page ?? 1) === 1 && !thread && !this.#holdsStill?.();
    const loadBoth = async (): Promise<[NotificationPage, NotificationPage | null]> => {
      const page = await loadPage(client, query, { asOf: this.asOf, showsTop, currentId: this.currentId });
      return [page, thread && (await loadThread(client, query, thread, page.as_of))];
    };
    try {
      await accept(loadBoth(), ([page, threadPage]) => {
        showCount(page.unread_count);
        if (this.#sync.feeds.has(this)) this.#show(page, threadPage);
      });
    } catch (error) {
      // A remembered `as_of` that the server no longer takes must not fail every later refresh too.
      if (!this.asOf || !hasStatus(error, 400)) throw error;
      void this.setQuery({});
    }
  }

  /** Takes a failure to load. What has been loaded stays. */
  fail(): void {
    const { status, thread } = this.state;
    if (status === 'loading') this.hideItems();
    else if (thread?.status === 'loading') this.cell.set({ thread: { ...thread, status: 'error', items: [] } });
  }

  /** Shows an error in place of the rows. */
  hideItems(): void {
    this.cell.set({ status: 'error', items: [], unread: 0, arrived: 0, thread: null });
  }

  /** Shows a row as read or unread, ahead of the next refresh. It returns the row if that changed it. */
  showRead(id: string, read: boolean): NotificationItem | undefined {
    const item = rowsOf(this.state).find((row) => row.id === id && row.is_read !== read);
    if (item) this.cell.set(afterMark(this.state, id, read));
    return item;
  }

  #show(answer: NotificationPage, threadAnswer: NotificationPage | null): void {
    const { query, readAll } = this.state;
    const items = keepCurrent(this.state.items, answer.items, query, this.currentId);
    const pageCount = countPages(answer);
    this.asOf = answer.as_of;
    this.#userHash = this.#sync.session.userHash;
    this.#hasLoaded = true;
    if (items.length === 0 && answer.page > pageCount) {
      void this.reload({ query: { ...query, page: pageCount }, readAll });
      return;
    }
    const isListed = items.some(({ thread }) => thread && thread.count > 1 && thread.key === this.state.thread?.key);
    this.cell.set({
      status: 'ready',
      items,
      total: answer.total,
      pageCount: Math.max(answer.page, pageCount),
      unread: query.is_read ? 0 : answer.unread,
      arrived: answer.arrived ?? 0,
      thread: isListed && threadAnswer ? this.#threadFrom(threadAnswer) : null,
    });
    if (!rowsOf(this.state).some(({ id }) => id === this.currentId)) this.currentId = undefined;
    const { thread } = this.state;
    if (thread && thread.page > thread.pageCount && !thread.items.length)
      void this.showThread(thread.key, thread.pageCount);
  }

  #threadFrom(answer: NotificationPage): ThreadState | null {
    const { thread, query } = this.state;
    const items = keepCurrent(thread?.items ?? [], answer.items, query, this.currentId);
    return thread && { ...thread, status: 'ready', items, pageCount: countPages(answer) };
  }
}
