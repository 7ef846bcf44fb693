import { type Category, FAMILY_PATHS, type Family } from '../contract/constants.js';
import type {
  ApiEnvelope,
  ListQuery,
  NotificationPage,
  ReadAllResult,
  Target,
  TypeInfo,
  UnreadCount,
  UnreadSummary,
} from '../contract/http.js';

/** A bearer token, or nothing while nobody is signed in. */
export type Token = string | null | undefined;

/** Where query-api is, and whose inbox to read. */
export interface ClientOptions {
  /** query-api's origin, with any path prefix that a proxy adds. `''` is the page's own origin. */
  baseUrl: string;
  /** `admin` for back-office accounts, `customer` for personal customers. */
  family: Family;
  /** Returns the current token. `renew` is true when the last one was refused with a 401. */
  getToken(request: { renew: boolean }): Token | Promise<Token>;
}

/** One method for each route. The last three exist in the `admin` family only. */
export interface InboxClient {
  unreadCount(): Promise<UnreadCount>;
  list(query?: ListQuery): Promise<NotificationPage>;
  markRead(id: string): Promise<null>;
  readAll(scope?: { category?: Category[]; up_to_id?: string }): Promise<ReadAllResult>;
  unreadSummary(): Promise<UnreadSummary>;
  target(id: string): Promise<Target>;
  types(): Promise<TypeInfo[]>;
}

/** An answer that is not a success. A request that gets no answer rejects with `fetch`'s own error. */
export class InboxError extends Error {
  override readonly name = 'InboxError';

  constructor(
    message: string,
    /** The HTTP status. */
    readonly status: number,
    /** The envelope's stable code, unless the answer came from something other than query-api. */
    readonly code?: number,
  ) {
    super(message);
  }
}

const TIMEOUT_MS = 10_000;
// Read-all may have very many rows to update.
const READ_ALL_TIMEOUT_MS = 60_000;

async function unwrap<Data>(response: Response): Promise<Data> {
  const envelope: ApiEnvelope<Data> | undefined = await response.json().catch(() => undefined);
  if (response.ok && envelope?.code === 0) return envelope.data;
  const message = envelope?.msg ?? `${response.url} answered ${response.status}, and not as Belfry's query-api does.`;
  throw new InboxError(message, response.status, envelope?.code);
}

/** Refuses options that could only fail later, and less clearly. */
export function checkOptions({ baseUrl, family, getToken }: ClientOptions): void {
  if (typeof baseUrl !== 'string') throw new TypeError("baseUrl must be query-api's URL, or '' for this origin.");
  if (!Object.hasOwn(FAMILY_PATHS, family)) throw new TypeError("family must be 'admin' or 'customer'.");
  if (typeof getToken !== 'function') throw new TypeError('getToken must be a function that returns the token.');
}

/** A typed client for one family of query-api's routes. */
export function createClient(options: ClientOptions): InboxClient {
  checkOptions(options);
  const base = options.baseUrl.replace(/\/$/, '') + FAMILY_PATHS[options.family];
  let renewal: Promise<Token> | undefined;

  async function request<Data>(method: string, path: string, query = {}, timeout = TIMEOUT_MS): Promise<Data> {
    const given = Object.entries(query).filter(([, value]) => value != null);
    const search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
    const send = (token: string): Promise<Response> =>
      fetch(base + path + (search && `?${search}`), {
        method,
        headers: { authorization: `Bearer ${token}` },
        signal: AbortSignal.timeout(timeout),
      });

    const renewalAtStart = renewal;
    const token = await options.getToken({ renew: false });
    if (!token) throw new InboxError('getToken returned no token.', 401);
    const response = await send(token);
    if (response.status !== 401) return unwrap(response);
    // Requests that were refused together share one renewal: a refresh token often works only once.
    if (renewal === renewalAtStart) renewal = Promise.resolve(options.getToken({ renew: true }));
    const renewed = await renewal;
    return unwrap(renewed ? await send(renewed) : response);
  }

  return {
    unreadCount: () => request('GET', '/unread-count'),
    list: (query) => request('GET', '', query),
    markRead: (id) => request('PUT', `/${encodeURIComponent(id)}/read`),
    readAll: (scope) => request('PUT', '/read-all', scope, READ_ALL_TIMEOUT_MS),
    unreadSummary: () => request('GET', '/unread-summary'),
    target: (id) => request('GET', `/${encodeURIComponent(id)}/target`),
    types: () => request('GET', '/types'),
  };
}
