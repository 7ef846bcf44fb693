import type { Context, TypedResponse } from 'hono';
import type { ApiEnvelope } from '../../../shared/contract/http.js';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import { isoNow } from '../../../shared/runtime/time.js';
import { toApiError } from '../api-error.js';
import type { Env } from './env.js';

/** A success. Its type lets `app.openapi` check a handler against the route's schema. */
export type Success<Data> = Response & TypedResponse<ApiEnvelope<Data>, 200, 'json'>;

const HEADERS_BY_STATUS: Partial<Record<number, Record<string, string>>> = {
  401: { 'www-authenticate': 'Bearer' },
  429: { 'retry-after': '1' },
  503: { 'retry-after': '1' },
};

/** The headers of every answer that has a body. */
export function answerHeaders(requestId: string): Record<string, string> {
  return {
    'content-type': 'application/json; charset=utf-8',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
    'x-request-id': requestId,
  };
}

/**
 * Makes any answer: JSON, unless `headers` say otherwise. The Node adapter writes a plain object of headers as it is.
 * `context.json` would build and sort a `Headers` first, which is over 3% of a count's CPU profile.
 */
export function respond(
  context: Context<Env>,
  status: number,
  body: string,
  headers?: Record<string, string>,
): Response {
  const all = Object.assign(answerHeaders(context.get('requestId')), context.get('corsHeaders'), headers);
  return new Response(body, { status, headers: all });
}

/** The one shape of every answer. `dataJson` is text, since pages come from PostgreSQL already encoded. */
export function envelope(code: number, msg: string, dataJson = 'null'): string {
  return `{"code":${code},"msg":${JSON.stringify(msg)},"data":${dataJson},"timestamp":"${isoNow()}"}`;
}

/** Answers with data that is already JSON text. */
export function succeedWithJson<Data>(context: Context<Env>, dataJson: string): Success<Data> {
  return respond(context, 200, envelope(0, 'ok', dataJson)) as Success<Data>;
}

/** Answers with data. */
export function succeed<Data>(context: Context<Env>, data: Data): Success<Data> {
  return succeedWithJson(context, JSON.stringify(data));
}

/** The application's one error handler: it gives any error its stable code, and answers with that. */
export function fail(error: unknown, context: Context<Env>): Response {
  const failure = toApiError(error);
  const { code, status } = API_ERRORS[failure.kind];
  context.set('failure', failure);
  return respond(context, status, envelope(code, failure.message), HEADERS_BY_STATUS[status]);
}
