import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import { toApiError } from '../api-error.js';
import type { AccessLog } from './access-log.js';
import type { Exchange } from './exchange.js';

type HeaderRecord = Record<string, string>;

const STATUS_HEADERS: Partial<Record<number, HeaderRecord>> = {
  401: { 'www-authenticate': 'Bearer' },
  429: { 'retry-after': '1' },
  503: { 'retry-after': '1' },
};

const PREFLIGHT_HEADERS = { 'access-control-allow-methods': 'GET, PUT', 'access-control-max-age': '7200' };

/** The one shape of every answer. `data` is JSON text, since pages come from PostgreSQL already encoded. */
function envelope(code: number, msg: string, data: string): string {
  return `{"code":${code},"msg":${JSON.stringify(msg)},"data":${data},"timestamp":"${new Date().toISOString()}"}`;
}

/**
 * Makes and logs every answer. Headers stay a plain object, which the Node adapter writes as it is; Hono's middlewares
 * would build a `Headers` for each request.
 */
export class Responder {
  /** Once set, each answer is the last on its connection. */
  closing = false;

  constructor(
    private readonly origins: readonly string[],
    private readonly accessLog: AccessLog,
  ) {}

  /** A success, with its `data` as JSON text. */
  succeed(exchange: Exchange, data: string): Response {
    return this.send(exchange, 200, envelope(0, 'ok', data));
  }

  /** The answer to any error. */
  fail(exchange: Exchange, error: unknown): Response {
    exchange.failure = toApiError(error);
    const { code, status } = API_ERRORS[exchange.failure.kind];
    return this.send(exchange, status, envelope(code, exchange.failure.message, 'null'), STATUS_HEADERS[status]);
  }

  /** The answer to a CORS preflight. A listed origin may send any header, as hosts add their own for tracing. */
  preflight(exchange: Exchange): Response {
    const headers = exchange.incoming?.headers['access-control-request-headers'] ?? 'authorization, content-type';
    const grant = this.allowedOrigin(exchange) ? { ...PREFLIGHT_HEADERS, 'access-control-allow-headers': headers } : {};
    return this.send(exchange, 204, null, grant);
  }

  /** Any answer; JSON unless `extra` says otherwise. */
  send(exchange: Exchange, status: number, body: string | null, extra?: HeaderRecord): Response {
    const headers: HeaderRecord = {
      'content-type': 'application/json; charset=utf-8',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'x-request-id': exchange.id,
    };
    if (this.origins.length > 0) headers.vary = 'Origin';
    const origin = this.allowedOrigin(exchange);
    if (origin) {
      headers['access-control-allow-origin'] = origin;
      headers['access-control-expose-headers'] = 'X-Request-Id, Retry-After';
    }
    if (this.closing) headers.connection = 'close';
    this.accessLog(exchange, status);
    return new Response(body, { status, headers: Object.assign(headers, extra) });
  }

  private allowedOrigin(exchange: Exchange): string | undefined {
    const origin = exchange.incoming?.headers.origin;
    return origin && this.origins.find((listed) => listed === origin || listed === '*');
  }
}
