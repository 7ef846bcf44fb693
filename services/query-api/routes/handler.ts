import type { IncomingMessage } from 'node:http';
import type { Context } from 'hono';
import { IdPath } from '../../../shared/contract/http-requests.js';
import { ApiError } from '../api-error.js';
import type { Authenticator } from '../auth/authenticator.js';
import type { Exchange } from '../http/exchange.js';
import { bodyFields, hasBody, parseFields, queryFields, readBody } from '../http/input.js';
import type { RateLimit } from '../http/rate-limit.js';
import { MAX_ID, type Scope } from '../inbox/scope.js';
import type { Backend, Route } from './route.js';

// For each route apart, so that one whose dependency hangs takes no room from the others.
const MAX_IN_FLIGHT = 1024;

/** What all routes of one family share. */
export interface Gate {
  scope: Scope;
  authenticate: Authenticator;
  rateLimit: RateLimit;
}

/** Hono's context for one request. */
export type RequestContext = Context<{ Bindings: Exchange }>;

function readId(context: RequestContext): string | undefined {
  const id = BigInt(parseFields(IdPath, { id: context.req.param('id') }).id);
  return id <= MAX_ID ? String(id) : undefined;
}

/**
 * Everything between a matched request and the JSON text of its data: admission, the token, the rate limit, the input
 * and the route's own work. It is one function, since a chain of middlewares costs more than answering a count.
 */
export function createHandler(
  route: Route,
  backend: Backend,
  gate: Gate,
): (context: RequestContext) => Promise<string> {
  const answer = route.handler(backend, gate.scope);
  const takesId = route.path.includes('{id}');
  let inFlight = 0;

  return async (context) => {
    if (inFlight >= MAX_IN_FLIGHT) throw new ApiError('overloaded');
    inFlight++;
    try {
      const exchange = context.env;
      const incoming = exchange.incoming as IncomingMessage;
      const recipientId = await gate.authenticate(incoming.headers.authorization);
      exchange.recipientKind = gate.scope.kind;
      exchange.recipientId = recipientId;
      if (!gate.rateLimit.admits(recipientId, performance.now())) throw new ApiError('rate_limited');
      const text = hasBody(incoming) ? await readBody(incoming) : '';
      const id = takesId ? readId(context) : undefined;
      exchange.notificationId = id;
      const query = route.query && parseFields(route.query, queryFields(context.req.url));
      const body = route.body && parseFields(route.body, bodyFields(text));
      const data = await answer({ recipientId, id, query, body });
      return typeof data === 'string' ? data : JSON.stringify(data);
    } finally {
      inFlight--;
    }
  };
}
