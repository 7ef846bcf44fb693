import { randomUUID } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import { Histogram } from 'prom-client';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import type { ApiError } from '../api-error.js';
import { TokenRefusedError } from '../auth/verifier.js';
import type { Recipient } from '../inbox/family-scope.js';
import type { Env } from './env.js';

const METHOD_LABELS = new Set(['GET', 'PUT', 'HEAD', 'OPTIONS']);

/** What is logged of every request. */
export interface AccessLine {
  request_id: string;
  method: string;
  /** The route as declared. The path as sent is the caller's text, and reaches neither a log nor a metric. */
  route: string;
  status: number;
  duration_ms: number;
  recipient_kind?: string;
  recipient_id?: string;
  notification_id?: string;
}

/** Records one answered request, in the log and in the metrics. */
export type AccessLog = (line: AccessLine, failure?: ApiError) => void;

function describeFailure(failure: ApiError): object {
  const { code } = API_ERRORS[failure.kind];
  if (failure instanceof TokenRefusedError) return { code, reason: failure.reason, claim: failure.claim };
  return failure.cause ? { code, err: failure.cause } : { code };
}

/** The access log of a service. A caller's mistake is `info`, a dependency's failure `warn`, and ours `error`. */
export function createAccessLog({ log, metrics }: ServiceContext): AccessLog {
  const durations = new Histogram({
    name: 'belfry_http_request_duration_seconds',
    help: 'Time from the arrival of a request to its answer.',
    labelNames: ['route', 'method', 'status'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5],
    registers: [metrics],
  });

  return (line, failure) => {
    const { route, method, status } = line;
    durations.observe({ route, method: METHOD_LABELS.has(method) ? method : 'other', status }, line.duration_ms / 1000);
    if (!failure) return log.info(line, 'request');
    const levelOfOthers = failure.cause ? 'warn' : 'info';
    log[failure.kind === 'internal' ? 'error' : levelOfOthers]({ ...line, ...describeFailure(failure) }, 'request');
  };
}

const REQUEST_ID = /^[\w.:=-]{1,128}$/;

/** The caller's `X-Request-Id` if it is harmless in a header and a log, and otherwise a new one. */
function requestIdOf(context: Context<Env>): string {
  // Hono's `requestId` middleware refuses "." and ":", which the ids of tracing systems often have.
  const sent = context.env.incoming.headers['x-request-id'];
  return typeof sent === 'string' && REQUEST_ID.test(sent) ? sent : randomUUID();
}

function routeOf(context: Context<Env>): string {
  const path = routePath(context, -1);
  if (path !== '/*') return path.replace(':id', '{id}');
  return context.res.status === 204 ? 'preflight' : 'unmatched';
}

/** Gives each request its id, times it, and records it once it has its answer. */
export function logRequests(accessLog: AccessLog): MiddlewareHandler<Env> {
  return async (context, next) => {
    const startedAt = performance.now();
    context.set('requestId', requestIdOf(context));
    await next();
    const recipient: Recipient | undefined = context.get('recipient');
    const line = {
      request_id: context.get('requestId'),
      method: context.req.method,
      route: routeOf(context),
      status: context.res.status,
      duration_ms: Math.round((performance.now() - startedAt) * 100) / 100,
      recipient_kind: recipient?.kind,
      recipient_id: recipient?.id,
      notification_id: context.get('notificationId'),
    };
    accessLog(line, context.get('failure'));
  };
}
