import type { MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import type { Env } from './env.js';

const EXPOSED_HEADERS = 'X-Request-Id, Retry-After';

/** Answers the preflights of pages at these origins. They may send any header, since hosts add their own for tracing. */
export function answerPreflights(origins: string[]): MiddlewareHandler<Env> {
  const answer = cors({ origin: origins.includes('*') ? '*' : origins, allowMethods: ['GET', 'PUT'], maxAge: 7200 });
  return (context, next) => {
    if (!context.req.header('origin')) return next();
    context.header('x-request-id', context.get('requestId'));
    return answer(context, next);
  };
}

/**
 * Lets pages at these origins read the answers. Hono's `cors` would do this too, but it copies each finished answer
 * through a web stream. That more than doubles the CPU time of a count, a list or a mark (142 µs a count, against 60).
 */
export function allowOrigins(origins: string[]): MiddlewareHandler<Env> {
  const grant = (origin: string): Record<string, string> => ({
    vary: 'Origin',
    'access-control-allow-origin': origin,
    'access-control-expose-headers': EXPOSED_HEADERS,
  });
  const grants = new Map<string | undefined, Record<string, string>>(origins.map((origin) => [origin, grant(origin)]));
  const forOthers = grants.get('*') ?? { vary: 'Origin' };
  return (context, next) => {
    context.set('corsHeaders', grants.get(context.env.incoming.headers.origin) ?? forOthers);
    return next();
  };
}
