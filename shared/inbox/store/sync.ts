import type { UnreadSummary } from '../../contract/http.js';
import { hasStatus, type InboxClient, noToken } from '../client.js';
import { type Cell, createCell } from './cell.js';
import { createLabelLoader, type LabelLoader } from './labels.js';
import { type Poller, startPoller } from './poller.js';
import { type Accept, type ShowCount, settle, type WatchedFeed } from './refresh.js';
import { createSession, type Session, type SessionOptions } from './session.js';
import type { InboxState } from './types.js';

const UNKNOWN: InboxState = {
  count: null,
  summary: null,
  categories: null,
  types: null,
  labels: {},
  mutedTypes: null,
  marks: new Map(),
  mutes: new Map(),
  connection: 'ok',
  error: null,
};

/** What a request is about: `all` notifications, the `preferences`, or one notification's id. */
type Subject = 'all' | 'preferences' | (string & {});

/** Keeps the count and the watched feeds in step with the server. */
export interface Sync {
  cell: Cell<InboxState>;
  feeds: Set<WatchedFeed>;
  labels: LabelLoader;
  session: Session;
  /** Refreshes, and waits for any refresh that replaces this one. */
  refresh(): Promise<void>;
  /** Forgets the user, and loads the next one's inbox if anything is watching. */
  reset(): void;
  /** Shows a notification as read or unread in every feed and count, and returns whether that changed anything. */
  showRead(id: string, read: boolean): boolean;
  /** Sends for the user whose inbox is on show, after earlier writes to `subject`. It rejects if that user has gone. */
  send<Result>(subject: Subject, requests: (client: InboxClient) => Promise<Result>): Promise<Result>;
  /** Sends a change in the same way. Then this window and the others refresh. */
  write: Sync['send'];
}

/**
 * Two rules keep a late answer from overwriting a newer state: a refresh waits for the writes before it, and is dropped
 * once a later refresh or write has begun.
 */
export function createSync(options: SessionOptions): Sync {
  const feeds = new Set<WatchedFeed>();
  const cell = createCell(UNKNOWN, onWatched);
  const labels = createLabelLoader(cell);
  /** By subject, the end of the last write that is under way. */
  const writes = new Map<string, Promise<void>>();
  const session = createSession(options, () => {
    writes.clear();
    cell.set(UNKNOWN);
    for (const feed of feeds) feed.forgetUser();
  });
  /** Set while anything is watching. */
  let poller: Poller | undefined;
  let version = 0;
  let latestRefresh: Promise<void>;

  async function refresh(): Promise<void> {
    latestRefresh = refreshOnce();
    let awaited: Promise<void>;
    do {
      awaited = latestRefresh;
      await awaited;
    } while (awaited !== latestRefresh);
  }

  function reset(): void {
    version++;
    session.end();
    refreshIfWatched();
  }

  function showRead(id: string, read: boolean): boolean {
    const item = [...feeds].map((feed) => feed.showRead(id, read)).find(Boolean);
    if (!item) return false;
    const adjust = (unread = 0): number => Math.max(0, unread + (read ? -1 : 1));
    const { count, summary } = cell.getState();
    const adjustSummary = (counts: UnreadSummary): UnreadSummary => ({
      ...counts,
      total: adjust(counts.total),
      [item.category]: adjust(counts[item.category]),
    });
    cell.set({ count: adjust(count ?? 0), summary: summary && adjustSummary(summary) });
    return true;
  }

  async function send<Result>(subject: Subject, requests: (client: InboxClient) => Promise<Result>): Promise<Result> {
    // A request about one notification does nothing in another user's name. These would change that user's inbox.
    const needsProof = subject === 'all' || subject === 'preferences';
    const isSameUser = session.pin();
    const maySend = session.pin(needsProof);
    try {
      await writes.get(subject);
      const client = await session.connect(needsProof);
      if (!client) throw noToken();
      if (maySend()) {
        const result = await requests(client);
        if (isSameUser()) return result;
      }
      throw new Error('The user has changed.');
    } catch (error) {
      if (!maySend()) refreshIfWatched();
      else if (hasStatus(error, 401)) cell.set({ connection: 'signed-out', error });
      throw error;
    }
  }

  function write<Result>(subject: Subject, requests: (client: InboxClient) => Promise<Result>): Promise<Result> {
    version++;
    const result = send(subject, requests);
    const onSaved = (): void => {
      poller?.announce(subject === 'preferences');
      refreshIfWatched();
    };
    const ended: Promise<void> = result
      .then(onSaved, () => poller?.failed())
      .then(() => void (writes.get(subject) === ended && writes.delete(subject)));
    writes.set(subject, ended);
    return result;
  }

  function refreshIfWatched(): void {
    if (poller) void refresh();
  }

  function onWatched(watched: boolean): void {
    const channelName = `belfry ${options.family} ${options.baseUrl}`;
    poller?.stop();
    poller = watched ? startPoller(channelName, refresh, labels.expirePreferences) : undefined;
    // An inbox that nothing shows keeps nothing: by the time it is shown again, the user may be another.
    if (watched) void refresh();
    else reset();
  }

  async function refreshOnce(): Promise<void> {
    const thisVersion = ++version;
    const isLatest = (): boolean => thisVersion === version;
    poller?.began();
    await Promise.all(writes.values());
    if (!isLatest()) return;
    const errors = await load(isLatest).catch((error) => [error]);
    if (!isLatest()) return;
    const [error = null] = errors;
    if (errors.length === 0) poller?.succeeded();
    else {
      poller?.failed();
      const { marks } = cell.getState();
      for (const [id, { value, status }] of marks) if (status === 'unconfirmed') showRead(id, !value);
      cell.set({ marks: settle(marks, () => undefined) });
      for (const feed of feeds) feed.fail();
    }
    cell.set({ error, connection: hasStatus(error, 401) ? 'signed-out' : errors.length ? 'stale' : 'ok' });
  }

  /** Shows each answer as it comes, so that one slow route holds up no other, and returns the failures. */
  async function load(isLatest: () => boolean): Promise<unknown[]> {
    const client = await session.connect();
    if (!isLatest()) return [];
    if (!client) {
      // The count stays, but a user who has signed out leaves no text on the screen.
      for (const feed of feeds) feed.hideItems();
      throw noToken();
    }
    const isSameUser = session.pin();
    const accept: Accept = async (request, show) => {
      const answer = await request;
      if (isLatest() && isSameUser()) show(answer);
    };
    const showCount: ShowCount = (count, rows) => {
      const marks = settle(cell.getState().marks, (id) => rows.find((row) => row.id === id)?.is_read);
      cell.set({ count, marks });
    };

    // A list's answer has the count too.
    const requests = [...feeds].map((feed) => feed.load(client, accept, showCount));
    if (feeds.size === 0) {
      cell.set({ summary: null });
      requests.push(accept(client.unreadCount(), ({ count }) => showCount(count, [])));
    } else if (options.family === 'admin') {
      requests.push(accept(client.unreadSummary(), (summary) => cell.set({ summary })));
    }
    requests.push(...labels.load(client, accept, feeds.size > 0));
    const results = await Promise.allSettled(requests);
    // A renewed token was another user's, and these answers were dropped.
    if (!isSameUser()) refreshIfWatched();
    return results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  }

  return { cell, feeds, labels, session, refresh, reset, showRead, send, write };
}
