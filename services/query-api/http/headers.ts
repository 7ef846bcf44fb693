import { randomUUID } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import { requestId } from 'hono/request-id';
import type { Env } from './env.js';

const REQUEST_ID = /^[\w.:=-]{1,128}$/;

/** Keeps the caller's `X-Request-Id` if it is harmless in a header and a log, and otherwise makes a new one. */
export const identifyRequest: MiddlewareHandler<Env> = requestId({
  limitLength: 128,
  // Hono also asks for a new id when the caller's has "." or ":", which the ids of tracing systems often do.
  generator: (context) => context.req.header('x-request-id')?.match(REQUEST_ID)?.[0] ?? randomUUID(),
});

/** Lets pages of these origins call the API. They may send any header, since hosts add their own for tracing. */
export function allowOrigins(origins: string[]): MiddlewareHandler<Env> {
  return cors({
    origin: origins.includes('*') ? '*' : origins,
    allowMethods: ['GET', 'PUT'],
    exposeHeaders: ['X-Request-Id', 'Retry-After'],
    maxAge: 7200,
  });
}
