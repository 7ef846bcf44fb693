import { hasStatus, type InboxClient, noToken } from '../client.js';
import { type Cell, createCell } from './cell.js';
import type { FeedModel } from './feed.js';
import { LabelLoader } from './labels.js';
import { Poller } from './poller.js';
import { Session, type SessionOptions } from './session.js';
import type { InboxState } from './types.js';

const UNKNOWN: InboxState = {
  count: null,
  summary: null,
  categories: null,
  types: null,
  labels: {},
  mutedTypes: null,
  connection: 'ok',
  error: null,
};

/** Passes a request's answer to `show`, unless the refresh that asked has been overtaken. */
export type Accept = <Answer>(request: Promise<Answer>, show: (answer: Answer) => void) => Promise<void>;

/**
 * Keeps the count and the watched feeds in step with the server. Two rules keep a late answer from overwriting a
 * newer state: a refresh waits for the writes before it, and is dropped once a later refresh or write has begun.
 */
export class Sync {
  readonly feeds = new Set<FeedModel>();
  readonly cell: Cell<InboxState> = createCell(UNKNOWN, (watched) => this.#run(watched));
  readonly labels: LabelLoader = new LabelLoader(this.cell);
  readonly session: Session;
  /** By notification id: how to take back a mark that is shown, and that the server may not have got. */
  readonly unconfirmed = new Map<string, () => void>();
  readonly #options: SessionOptions;
  readonly #poller = new Poller(() => void this.refresh());
  /** By subject, the end of the last write that is under way. */
  readonly #writes = new Map<string, Promise<void>>();
  #otherWindows: BroadcastChannel | undefined;
  #version = 0;
  #latestRefresh = Promise.resolve();

  constructor(options: SessionOptions) {
    this.#options = options;
    this.session = new Session(options, () => {
      this.#writes.clear();
      this.unconfirmed.clear();
      this.cell.set(UNKNOWN);
      for (const feed of this.feeds) feed.forgetUser();
    });
  }

  /** Refreshes, and waits for any refresh that replaces this one. */
  async refresh(): Promise<void> {
    this.#latestRefresh = this.#refreshOnce();
    let awaited: Promise<void>;
    do {
      awaited = this.#latestRefresh;
      await awaited;
    } while (awaited !== this.#latestRefresh);
  }

  /** Forgets the user, and loads the next one's inbox if anything is watching. */
  reset(): void {
    this.#version++;
    this.session.end();
    this.#refreshIfWatched();
  }

  /** Sends requests for the user whose inbox is on show, once `after` has ended. It rejects if that user has gone. */
  async send<Result>(requests: (client: InboxClient) => Promise<Result>, after?: Promise<void>): Promise<Result> {
    const { epoch } = this.session;
    const isSameUser = (): boolean => epoch === this.session.epoch;
    try {
      await after;
      const client = await this.session.connect();
      if (!client) throw noToken();
      if (isSameUser()) {
        const result = await requests(client);
        if (isSameUser()) return result;
      }
      throw new Error('The user has changed.');
    } catch (error) {
      if (!isSameUser()) this.#refreshIfWatched();
      else if (hasStatus(error, 401)) this.cell.set({ connection: 'signed-out', error });
      throw error;
    }
  }

  /** Sends a change after any earlier one to the same subject. Then this window and the others refresh. */
  write<Result>(subject: string, requests: (client: InboxClient) => Promise<Result>): Promise<Result> {
    this.#version++;
    const result = this.send(requests, this.#writes.get(subject));
    const onSaved = (): void => {
      this.#otherWindows?.postMessage(subject === 'preferences');
      this.#refreshIfWatched();
    };
    const ended: Promise<void> = result
      .then(onSaved, () => this.#poller.failed())
      .then(() => void (this.#writes.get(subject) === ended && this.#writes.delete(subject)));
    this.#writes.set(subject, ended);
    return result;
  }

  #refreshIfWatched(): void {
    if (this.#poller.running) void this.refresh();
  }

  #run(watched: boolean): void {
    this.#poller.run(watched);
    this.#otherWindows?.close();
    this.#otherWindows = undefined;
    if (watched && globalThis.document) {
      // A message says only whether the preferences changed. Another user's window just refreshes.
      this.#otherWindows = new BroadcastChannel(`belfry ${this.#options.family} ${this.#options.baseUrl}`);
      this.#otherWindows.onmessage = ({ data: preferencesChanged }) => {
        if (preferencesChanged) this.labels.expirePreferences();
        this.#poller.pollNow();
      };
    }
    // An inbox that nothing shows keeps nothing: by the time it is shown again, the user may be another.
    if (watched) void this.refresh();
    else this.reset();
  }

  async #refreshOnce(): Promise<void> {
    const version = ++this.#version;
    const isLatest = (): boolean => version === this.#version;
    this.#poller.began();
    await Promise.all(this.#writes.values());
    if (!isLatest()) return;
    const errors = await this.#load(isLatest).catch((error) => [error]);
    if (!isLatest()) return;
    const [error = null] = errors;
    if (errors.length === 0) this.#poller.succeeded();
    else {
      this.#poller.failed();
      for (const takeBack of this.unconfirmed.values()) takeBack();
      this.unconfirmed.clear();
      for (const feed of this.feeds) feed.fail();
    }
    this.cell.set({ error, connection: hasStatus(error, 401) ? 'signed-out' : errors.length ? 'stale' : 'ok' });
  }

  /** Shows each answer as it comes, so that one slow route holds up no other, and returns the failures. */
  async #load(isLatest: () => boolean): Promise<unknown[]> {
    const client = await this.session.connect();
    if (!isLatest()) return [];
    if (!client) {
      // The count stays, but a user who has signed out leaves no text on the screen.
      for (const feed of this.feeds) feed.hideItems();
      throw noToken();
    }
    const { epoch } = this.session;
    const accept: Accept = async (request, show) => {
      const answer = await request;
      if (isLatest() && epoch === this.session.epoch) show(answer);
    };
    const showCount = (count: number): void => {
      this.unconfirmed.clear();
      this.cell.set({ count });
    };

    // A list's answer has the count too.
    const requests = [...this.feeds].map((feed) => feed.load(client, accept, showCount));
    if (this.feeds.size === 0) {
      this.cell.set({ summary: null });
      requests.push(accept(client.unreadCount(), ({ count }) => showCount(count)));
    } else if (this.#options.family === 'admin') {
      requests.push(accept(client.unreadSummary(), (summary) => this.cell.set({ summary })));
    }
    requests.push(...this.labels.load(client, accept, this.feeds.size > 0));
    const results = await Promise.allSettled(requests);
    // A renewed token was another user's, and these answers were dropped.
    if (epoch !== this.session.epoch) this.#refreshIfWatched();
    return results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  }
}
