import { randomUUID } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { requestId } from 'hono/request-id';
import type { Env } from './env.js';

const REQUEST_ID = /^[\w.:=-]{1,128}$/;

/** Keeps the caller's `X-Request-Id` if it is harmless in a header and a log, and otherwise makes a new one. */
export const identifyRequest: MiddlewareHandler<Env> = requestId({
  // Hono's own check of the header refuses "." and ":", which the ids of tracing systems often have.
  headerName: '',
  generator: (context) => context.req.header('x-request-id')?.match(REQUEST_ID)?.[0] ?? randomUUID(),
});
