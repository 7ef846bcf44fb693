import { FAMILY_PATHS, type Family } from '../contract/constants.js';
import type {
  ApiEnvelope,
  CategoryInfo,
  CountsQuery,
  Filters,
  KeyCount,
  ListQuery,
  NotificationPage,
  Preferences,
  ReadAllResult,
  Target,
  TypeInfo,
  UndoResult,
  UnreadCount,
  UnreadSummary,
} from '../contract/http.js';
import { createTokenSource, type TokenOptions, type TokenSource, withTimeout } from './tokens.js';

/** Where query-api is, and whose inbox to read. */
export interface ClientOptions extends TokenOptions {
  /** query-api's origin, with any path prefix that a proxy adds. `''` is the page's own origin. */
  baseUrl: string;
  /** `admin` for back-office accounts, `customer` for personal customers. */
  family: Family;
}

/** One method for each route. The last two exist in the `admin` family only. */
export interface InboxClient {
  unreadCount(filters?: Filters): Promise<UnreadCount>;
  unreadCounts(query: CountsQuery): Promise<KeyCount[]>;
  list(query?: ListQuery): Promise<NotificationPage>;
  markRead(id: string): Promise<null>;
  markUnread(id: string): Promise<null>;
  archive(id: string): Promise<null>;
  unarchive(id: string): Promise<null>;
  /** `undo` is the `as_of` of a list that was read just now. It undoes the request even if the answer is lost. */
  readAll(filters?: Filters, undo?: string | null): Promise<ReadAllResult>;
  undoReadAll(undo: string): Promise<UndoResult>;
  archiveAll(filters?: Filters, undo?: string | null): Promise<ReadAllResult>;
  undoArchiveAll(undo: string): Promise<UndoResult>;
  categories(locale?: string): Promise<CategoryInfo[]>;
  types(locale?: string): Promise<TypeInfo[]>;
  preferences(): Promise<Preferences>;
  setPreferences(preferences: Preferences): Promise<Preferences>;
  unreadSummary(filters?: Filters): Promise<UnreadSummary>;
  target(id: string): Promise<Target>;
}

/** An answer that is not a success. A request that gets no answer rejects with `fetch`'s error, or a `TimeoutError`. */
export class InboxError extends Error {
  declare readonly name: 'InboxError';
  /** The HTTP status. */
  declare readonly status: number;
  /** The envelope's stable code, unless the answer came from something other than query-api. */
  declare readonly code?: number;

  constructor(message: string, status: number, code?: number) {
    super(message);
    Object.assign(this, { name: 'InboxError', status, code });
  }
}

/** Whether the server, or the client for want of a token, refused a request with this HTTP status. */
export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof InboxError && error.status === status;
}

/** The refusal of a request for which the host has no token. */
export function noToken(): InboxError {
  return new InboxError('getToken returned no token.', 401);
}

// The server gives read-all, archive-all and their undos 30 s to wait and 120 s to run.
const BULK_TIMEOUT_MS = 160_000;

interface RequestOptions {
  query?: object;
  body?: object;
  timeout?: number;
}

/**
 * The search part of a URL, without the `?`. It has a key for each value that is not undefined, even an empty one.
 * React Native has only a part of `URLSearchParams`.
 */
export function toSearch(values: object): string {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${encodeURIComponent(value ?? '')}`)
    .join('&');
}

async function unwrap<Data>(response: Response): Promise<Data> {
  const envelope: ApiEnvelope<Data> | undefined = await response.json().catch(() => undefined);
  if (response.ok && envelope?.code === 0) return envelope.data;
  const message = envelope?.msg ?? `${response.url} answered ${response.status}, and not as query-api does.`;
  throw new InboxError(message, response.status, envelope?.code);
}

/** Refuses options that could only fail later, and less clearly. */
export function checkOptions({ baseUrl, family, getToken }: ClientOptions): void {
  if (typeof baseUrl !== 'string') throw new TypeError("baseUrl must be query-api's URL, or '' for this origin.");
  if (!FAMILY_PATHS[family]) throw new TypeError("family must be 'admin' or 'customer'.");
  if (typeof getToken !== 'function') throw new TypeError('getToken must be a function.');
}

/** A typed client for one family of query-api's routes. */
export function createClient(options: ClientOptions): InboxClient {
  checkOptions(options);
  return clientWith(options, createTokenSource(options));
}

/** A client that takes its tokens from `tokens`. */
export function clientWith({ baseUrl, family }: ClientOptions, tokens: TokenSource): InboxClient {
  const base = baseUrl.replace(/\/$/, '') + FAMILY_PATHS[family];

  /** Sends with the host's token, and once more with a renewed one after a 401. */
  async function authorized(send: (token: string) => Promise<Response>): Promise<Response> {
    const [token, renew] = await tokens();
    if (!token) throw noToken();
    const response = await send(token);
    const renewed = response.status === 401 && (await renew());
    return renewed ? send(renewed) : response;
  }

  function request<Data>(
    method: string,
    path: string,
    { query = {}, body, timeout }: RequestOptions = {},
  ): Promise<Data> {
    return withTimeout(async (signal) => {
      // An empty filter is sent too. Read-all refuses an empty tenant or target, and without it would mark everything.
      const search = toSearch(query);
      const response = await authorized((token) =>
        fetch(base + path + (search && `?${search}`), {
          method,
          headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
          body: JSON.stringify(body),
          signal,
        }),
      );
      return unwrap<Data>(response);
    }, timeout);
  }

  const get =
    <Data>(path: string) =>
    (query?: object) =>
      request<Data>('GET', path, { query });
  const markOne = (mark: string) => (id: string) => request<null>('PUT', `/${encodeURIComponent(id)}/${mark}`);
  const markAll = (mark: string) => (query?: Filters, undo?: string | null) =>
    request<ReadAllResult>('PUT', `/${mark}`, { query, body: undo ? { undo } : undefined, timeout: BULK_TIMEOUT_MS });
  const undoAll = (mark: string) => (undo: string) =>
    request<UndoResult>('PUT', `/undo-${mark}`, { body: { undo }, timeout: BULK_TIMEOUT_MS });

  return {
    unreadCount: get('/unread-count'),
    unreadCounts: get('/unread-counts'),
    list: get(''),
    markRead: markOne('read'),
    markUnread: markOne('unread'),
    archive: markOne('archive'),
    unarchive: markOne('unarchive'),
    readAll: markAll('read-all'),
    undoReadAll: undoAll('read-all'),
    archiveAll: markAll('archive-all'),
    undoArchiveAll: undoAll('archive-all'),
    categories: (locale) => request('GET', '/categories', { query: { locale } }),
    types: (locale) => request('GET', '/types', { query: { locale } }),
    preferences: get('/preferences'),
    setPreferences: (body) => request('PUT', '/preferences', { body }),
    unreadSummary: get('/unread-summary'),
    target: (id) => request('GET', `/${encodeURIComponent(id)}/target`),
  };
}
