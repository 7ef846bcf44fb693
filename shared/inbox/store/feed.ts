import type { Category } from '../../contract/constants.js';
import type { NotificationItem, NotificationPage } from '../../contract/http.js';
import { type Cell, createCell } from './cell.js';
import type { Feed, FeedQuery, FeedState, OpenOutcome } from './types.js';

/** What a feed needs from its inbox. */
export interface FeedOwner {
  watch(feed: FeedModel, watched: boolean): void;
  refresh(): Promise<void>;
  markRead(id: string): Promise<void>;
  readAll(category: Category[] | undefined): Promise<void>;
  /** Resolves the target and goes there, unless it is no longer `wanted` by then. */
  follow(item: NotificationItem, wanted: () => boolean): Promise<OpenOutcome>;
}

const BLANK = { status: 'loading', opened: null, readAll: 'idle' } as const;
const NO_ITEMS = { items: [], total: 0, pageCount: 1 };

/** A feed as its inbox sees it. The host gets `feed`. */
export class FeedModel {
  readonly feed: Feed;
  readonly #cell: Cell<FeedState>;

  constructor(
    private readonly owner: FeedOwner,
    private readonly initial: FeedQuery,
  ) {
    this.#cell = createCell<FeedState>({ ...BLANK, ...NO_ITEMS, query: initial }, (watched) => {
      if (!watched) this.clear(this.state.query);
      owner.watch(this, watched);
    });
    this.feed = Object.freeze({
      getState: this.#cell.getState,
      subscribe: this.#cell.subscribe,
      setQuery: (change) => this.#load({ ...this.state.query, page: 1, ...change }),
      reload: () => this.#load(this.state.query),
      open: (item) => this.#open(item),
      readAll: () => this.#readAll(),
    } satisfies Feed);
  }

  get state(): FeedState {
    return this.#cell.getState();
  }

  /** Drops everything that was loaded, and whatever was being opened. */
  clear(query = this.initial): void {
    this.#cell.set({ ...BLANK, ...NO_ITEMS, query });
  }

  /** Takes the server's answer to the present query. */
  show(answer: NotificationPage): void {
    const { total, page, page_size } = answer;
    const pageCount = Math.max(1, Math.ceil(total / page_size));
    const items = [...answer.items];
    const { opened, query, items: before } = this.state;
    // Under an "unread" filter the notification would otherwise vanish just as its text is being read.
    const isOpened = ({ id }: NotificationItem): boolean => id === opened?.id;
    const kept = query.is_read === false && !items.some(isOpened) && before.find(isOpened);
    if (kept) items.splice(before.indexOf(kept), 0, kept);
    if (page > pageCount && !kept) void this.#load({ ...query, page: pageCount }, this.state.readAll);
    else this.#cell.set({ status: 'ready', items, total, pageCount: Math.max(page, pageCount) });
  }

  /** With nobody signed in there is nothing to load. */
  showNothing(): void {
    this.#cell.set({ ...NO_ITEMS, status: 'ready' });
  }

  /** Takes a failure to load. */
  fail(): void {
    if (this.state.status === 'loading') this.#cell.set({ status: 'error', items: [] });
  }

  /** Shows the matching notifications as read, ahead of the next refresh. */
  showRead(matches: (item: NotificationItem) => boolean): void {
    const read = { is_read: true, read_at: new Date().toISOString() };
    const items = this.state.items.map((item) => (!item.is_read && matches(item) ? { ...item, ...read } : item));
    this.#cell.set({ items });
  }

  #load(query: FeedQuery, readAll: FeedState['readAll'] = 'idle'): Promise<void> {
    this.#cell.set({ ...BLANK, query, readAll });
    return this.owner.refresh();
  }

  async #open(item: NotificationItem): Promise<OpenOutcome> {
    const opened = { id: item.id, outcome: 'pending' } as const;
    const wanted = (): boolean => this.state.opened === opened;
    this.#cell.set({ opened });
    await this.owner.markRead(item.id);
    const outcome = wanted() ? await this.owner.follow(item, wanted) : 'cancelled';
    if (wanted()) this.#cell.set({ opened: { id: item.id, outcome } });
    return outcome;
  }

  async #readAll(): Promise<void> {
    // Until the feed has loaded, the user has seen nothing that could be marked.
    if (this.state.status !== 'ready' || this.state.readAll === 'pending') return;
    this.#cell.set({ readAll: 'pending', opened: null });
    const readAll = await this.owner.readAll(this.state.query.category).then(
      () => 'done' as const,
      () => 'failed' as const,
    );
    if (this.#cell.getState().readAll === 'pending') this.#cell.set({ readAll });
  }
}
