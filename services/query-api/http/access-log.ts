import { destination } from 'pino';
import { Histogram } from 'prom-client';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import { createLogger } from '../../../shared/runtime/log.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import type { Exchange } from './exchange.js';

const METHODS = new Set(['GET', 'PUT', 'HEAD', 'OPTIONS']);

/** Records one answered request. */
export type AccessLog = (exchange: Exchange, status: number) => void;

/** Writes a line for each request and times it. Lines are buffered for half a second at most, and flushed on stopping. */
export function createAccessLog(context: ServiceContext): AccessLog {
  const output = destination({ sync: true, minLength: 12_000, periodicFlush: 500 });
  context.defer(() => output.flushSync());
  const log = createLogger(context.name, context.settings, output);
  const durations = new Histogram({
    name: 'belfry_http_request_duration_seconds',
    help: 'Time from the arrival of a request to its answer.',
    labelNames: ['route', 'method', 'status'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5],
    registers: [context.metrics],
  });

  return (exchange, status) => {
    const { route, failure } = exchange;
    const elapsed = performance.now() - exchange.startedAt;
    const method = exchange.incoming?.method ?? '';
    durations.observe({ route, method: METHODS.has(method) ? method : 'other', status }, elapsed / 1000);
    const line = {
      request_id: exchange.id,
      method,
      route,
      status,
      duration_ms: Math.round(elapsed * 10) / 10,
      recipient_kind: exchange.recipientKind,
      recipient_id: exchange.recipientId,
      notification_id: exchange.notificationId,
    };
    if (!failure) return log.info(line, 'request');
    const level = status === 500 ? 'error' : failure.cause ? 'warn' : 'info';
    const cause = failure.cause ? { err: failure.cause } : {};
    log[level]({ ...line, code: API_ERRORS[failure.kind].code, ...cause }, 'request');
  };
}
