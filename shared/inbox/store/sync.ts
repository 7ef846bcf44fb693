import type { InboxClient } from '../client.js';
import { type Cell, createCell } from './cell.js';
import type { FeedModel } from './feed.js';
import { Poller } from './poller.js';
import { Session, type SessionOptions } from './session.js';
import type { InboxState } from './types.js';
import { NO_WATERMARK, raise, UNREAD } from './watermark.js';

const UNKNOWN: InboxState = { count: null, summary: null, types: null, error: null };

/**
 * Keeps the count and the watched feeds in step with the server. Two rules keep a late answer from overwriting a
 * newer state: a refresh waits for the writes before it, and is dropped once a later refresh or write has begun.
 */
export class Sync {
  readonly feeds = new Set<FeedModel>();
  readonly cell: Cell<InboxState> = createCell(UNKNOWN, (watched) => this.#run(watched));
  readonly session: Session;
  watermark = NO_WATERMARK;
  readonly #poller = new Poller(() => void this.refresh());
  #version = 0;
  #writes: Promise<unknown> = Promise.resolve();
  #round = Promise.resolve();

  constructor(private readonly options: SessionOptions) {
    this.session = new Session(options, () => {
      this.#writes = Promise.resolve();
      this.watermark = NO_WATERMARK;
      this.cell.set(UNKNOWN);
      for (const feed of this.feeds) feed.clear();
    });
  }

  /** Refreshes, and waits for any refresh that replaces this one. */
  async refresh(): Promise<void> {
    this.#round = this.#load();
    for (let awaited: unknown; awaited !== this.#round; await awaited) awaited = this.#round;
  }

  /** Forgets the user, and loads the next one's inbox if anything is watching. */
  reset(): void {
    this.#version++;
    this.session.end();
    if (this.#poller.running) void this.refresh();
  }

  /** Sends requests for the user whose inbox is on show. It rejects if that user has gone. */
  async send<Result>(requests: (client: InboxClient) => Promise<Result>): Promise<Result> {
    const { epoch } = this.session;
    try {
      const client = await this.session.connect();
      if (client && epoch === this.session.epoch) {
        const result = await requests(client);
        if (epoch === this.session.epoch) return result;
      }
      throw new Error('The user has changed.');
    } finally {
      if (epoch !== this.session.epoch && this.#poller.running) void this.refresh();
    }
  }

  /** Holds refreshes back until a write has ended, and then makes one. */
  afterWrite(write: Promise<unknown>): void {
    this.#version++;
    const ended = write.then(
      () => void (this.#poller.running && this.refresh()),
      () => this.#poller.failed(),
    );
    this.#writes = this.#writes.then(() => ended);
  }

  #run(watched: boolean): void {
    this.#poller.run(watched);
    // An inbox that nothing shows keeps nothing: by the time it is shown again, the user may be another.
    if (watched) void this.refresh();
    else this.reset();
  }

  async #load(): Promise<void> {
    const version = ++this.#version;
    this.#poller.began();
    await this.#writes;
    if (version !== this.#version) return;
    const errors = await this.#fetch(version).catch((error) => [error]);
    if (version !== this.#version) return;
    if (errors.length === 0) this.#poller.succeeded();
    else {
      this.#poller.failed();
      for (const feed of this.feeds) feed.fail();
    }
    this.cell.set({ error: errors[0] ?? null });
  }

  /** Shows each answer as it comes, so that one slow route holds up no other, and returns the failures. */
  async #fetch(version: number): Promise<unknown[]> {
    const client = await this.session.connect();
    if (version !== this.#version) return [];
    if (!client) {
      for (const feed of this.feeds) feed.showNothing();
      return [];
    }
    const { epoch } = this.session;
    const take = async <Answer>(request: Promise<Answer>, show: (answer: Answer) => void): Promise<void> => {
      const answer = await request;
      if (version === this.#version && epoch === this.session.epoch) show(answer);
    };

    const requests = [take(client.unreadCount(), ({ count }) => this.cell.set({ count }))];
    if (this.feeds.size > 0) {
      // Whatever a feed's filters and page, its read-all has to know how far the unread ones go.
      const unread = client.list(UNREAD);
      for (const feed of this.feeds) {
        const both = take(Promise.all([unread, client.list(feed.state.query)]), ([{ items, total }, page]) => {
          const unseen = total > items.length ? total : 0;
          this.watermark = raise({ ...this.watermark, unseen }, [...items, ...page.items]);
          if (this.feeds.has(feed)) feed.show(page);
        });
        requests.push(both);
      }
      if (this.options.family === 'admin') {
        requests.push(take(client.unreadSummary(), (summary) => this.cell.set({ summary })));
        if (!this.cell.getState().types) requests.push(take(client.types(), (types) => this.cell.set({ types })));
      }
    } else this.cell.set({ summary: null });
    const results = await Promise.allSettled(requests);
    return results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  }
}
