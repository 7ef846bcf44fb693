import { hasStatus, type InboxClient, noToken } from '../client.js';
import { withTimeout } from '../tokens.js';
import { type Cell, createCell } from './cell.js';
import { type Counts, createCounts } from './counts.js';
import { createLabels } from './labels.js';
import { type Poller, startPoller } from './poller.js';
import { createSession, type Session } from './session.js';
import type { Accept, Source } from './source.js';
import type { Inbox, InboxOptions, InboxState } from './types.js';

const UNKNOWN: Omit<InboxState, 'tenant' | 'userKey'> = {
  count: null,
  summary: null,
  categories: null,
  types: null,
  labels: {},
  mutedTypes: null,
  marks: new Map(),
  connection: 'ok',
  error: null,
};

/** What a request is about: `all` notifications, the `preferences`, or one notification's id. */
type Subject = 'all' | 'preferences' | (string & {});

/** A short number that stands for a value. It keeps tokens and text out of the browser's storage and other windows. */
function hash(value: unknown): number {
  return [...JSON.stringify(value)].reduce((sum, character) => Math.imul(sum ^ character.charCodeAt(0), 16_777_619), 0);
}

/** Keeps the count and the watched sources in step with the server. */
export interface Sync extends Omit<Counts, 'source'> {
  cell: Cell<InboxState>;
  session: Session;
  /** Loads a source now and with each refresh, until the returned function is called. */
  watch(source: Source): () => void;
  watchLabels: Inbox['watchLabels'];
  /** Stands for the present user and tenant, without naming them. */
  ownerHash(): number;
  /** Refreshes, and waits for any refresh that replaces this one. */
  refresh(): Promise<void>;
  /** Drops all that was loaded, and every answer that is on its way, and loads again. */
  restart(isSameUser?: boolean): void;
  /** Sends for the user whose inbox is on show, after earlier writes to `subject`. It rejects if that user has gone. */
  send<Result>(subject: Subject, requests: (client: InboxClient) => Promise<Result>): Promise<Result>;
  /** Sends a change in the same way. Then this window and the others refresh. */
  write: Sync['send'];
}

/**
 * Two rules keep a late answer from overwriting a newer state: a refresh waits for the writes before it, and is dropped
 * once a later refresh or write has begun.
 */
export function createSync(options: InboxOptions): Sync {
  const cell = createCell<InboxState>({ ...UNKNOWN, userKey: Symbol() }, startPolling);
  const sources = new Set<Source>();
  const { source: counts, showCount, showRead } = createCounts(cell, sources, options.family);
  const { source: labels, watchLabels } = createLabels(cell, sources, refresh);
  sources.add(counts).add(labels);
  /** By subject, the end of the last write that is under way. */
  const writes = new Map<string, Promise<void>>();
  const session = createSession(options, () => {
    writes.clear();
    forget();
    cell.set({ userKey: Symbol() });
  });
  const ownerHash = (): number => hash([session.getUser(), cell.getState().tenant]);
  /** Set while anything is watching. */
  let poller: Poller | undefined;
  let version = 0;
  let latestRefresh: Promise<void>;

  async function refresh(due?: Source[]): Promise<void> {
    latestRefresh = refreshOnce(due);
    let awaited: Promise<void>;
    do {
      awaited = latestRefresh;
      await awaited;
    } while (awaited !== latestRefresh);
  }

  function forget(isSameUser?: boolean): void {
    cell.set(UNKNOWN);
    for (const source of sources) source.forget?.(isSameUser);
  }

  function restart(isSameUser?: boolean): void {
    version++;
    if (isSameUser) forget(true);
    else session.end();
    refreshIfWatched();
  }

  function watch(source: Source): () => void {
    sources.add(source);
    // The inbox polls for as long as it has a subscriber.
    const unsubscribe = cell.subscribe(() => undefined);
    void refresh();
    return () => {
      sources.delete(source);
      source.forget?.(true);
      unsubscribe();
      // Its answer must be dropped: no change of user would make it forget that.
      if (poller?.isRefreshing()) void refresh();
    };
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
      poller?.announce();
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

  function startPolling(): () => void {
    // Once the count differs, nothing that another window has loaded is relied on.
    const fingerprint = (source: Source): number => hash([ownerHash(), cell.getState().count, source.snapshot()]);
    poller = startPoller(`belfry ${options.family} ${options.baseUrl}`, sources, refresh, fingerprint, options);
    void refresh();
    return () => {
      poller?.stop();
      poller = undefined;
      // An inbox that nothing shows keeps nothing: by the time it is shown again, the user may be another.
      restart(true);
    };
  }

  async function refreshOnce(due = [...sources]): Promise<void> {
    const thisVersion = ++version;
    const isLatest = (): boolean => thisVersion === version;
    // A source whose answer has the count serves as the count's poll too.
    const loading = due.some(({ hasCount }) => hasCount) ? [...new Set([counts, ...due])] : due;
    poller?.began(loading);
    let error: unknown = null;
    // The host's `getToken` may reject with nothing.
    const onError = (cause: unknown): unknown => (error ||= cause || new Error());
    await load(loading, isLatest, onError).catch(onError);
    if (!isLatest()) return;
    if (!error) poller?.succeeded(loading);
    else {
      poller?.failed();
      for (const source of sources) source.fail?.();
    }
    cell.set({ error, connection: hasStatus(error, 401) ? 'signed-out' : error ? 'stale' : 'ok' });
  }

  /** Shows each answer as it comes, so that one slow route holds up no other. */
  async function load(due: Source[], isLatest: () => boolean, onError: (error: unknown) => unknown): Promise<void> {
    // A read-all may take minutes. This refresh then fails, and the write's end brings another.
    await withTimeout(() => Promise.all(writes.values()));
    if (!isLatest()) return;
    const isLastUser = session.pin();
    const client = await session.connect();
    if (!isLatest()) return;
    if (!client) {
      // The count stays, but a user who has signed out leaves no text on the screen.
      for (const source of sources) source.fail?.(true);
      throw noToken();
    }
    const isSameUser = session.pin();
    const accept: Accept = async (request, show) => {
      const answer = await request;
      if (isLatest() && isSameUser()) show(answer);
    };
    const loading = isLastUser() ? due : [...sources];
    await Promise.all(loading.map((source) => source.load(client, accept, loading)?.catch(onError)));
    // A renewed token was another user's, and these answers were dropped.
    if (!isSameUser()) refreshIfWatched();
  }

  return { cell, session, watch, watchLabels, ownerHash, refresh, restart, showCount, showRead, send, write };
}
