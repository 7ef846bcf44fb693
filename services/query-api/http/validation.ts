import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { z } from 'zod';
import { isJsonObject } from '../../../shared/contract/envelope.js';
import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import { ApiError } from '../api-error.js';
import type { Env } from './env.js';

const MAX_QUOTED_LENGTH = 64;

const limit = bodyLimit({
  maxSize: HTTP_LIMITS.bodyBytes,
  onError() {
    throw new ApiError('body_too_large');
  },
});

function announcesBody(context: Context<Env>): boolean {
  const { headers } = context.env.incoming;
  return Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;
}

/** A body that cannot be read was broken off by its sender, so it is no failure of ours. */
function refuseUnreadable(error: unknown): never {
  throw error instanceof ApiError ? error : new ApiError('invalid_body');
}

/** Refuses a body that is too large. Hono's limit opens a stream, so it runs only if there is a body. */
export const limitBody: MiddlewareHandler<Env> = (context, next) =>
  announcesBody(context) ? limit(context, next).catch(refuseUnreadable) : next();

/** Lets the route's validator read the body as JSON whatever its `Content-Type`, and an empty one as `{}`. */
const readBodyAsJson: MiddlewareHandler<Env> = async (context, next) => {
  const { raw, url, method } = context.req;
  const text = announcesBody(context) ? await raw.text().catch(refuseUnreadable) : '';
  const headers = new Headers(raw.headers);
  headers.set('content-type', 'application/json');
  context.req.raw = new Request(url, { method, headers, body: text.trim() || '{}' });
  await next();
};

/** The middleware of a route that takes a JSON body. */
export const JSON_BODY = [limitBody, readBodyAsJson];

/** Prepares an object for a strict schema: `recipient_id` is ignored, as it is on every route. */
export function withoutRecipientId(sent: unknown): unknown {
  if (!isJsonObject(sent)) return sent;
  const { recipient_id: _, ...others } = sent;
  return others;
}

/** The validators' hook: it turns the first fault into an `ApiError` that names the parameter. */
export function refuseInvalid(result: { success: true } | { success: false; error: z.ZodError }): void {
  if (result.success) return;
  const [issue] = result.error.issues;
  if (issue?.code === 'unrecognized_keys') {
    const name = JSON.stringify(issue.keys[0]?.slice(0, MAX_QUOTED_LENGTH));
    throw new ApiError('invalid_parameter', { message: `${name} is not a parameter of this route.` });
  }
  // A fault that is in no field means that the body is not an object.
  if (!issue?.path.length) throw new ApiError('invalid_body');
  throw new ApiError('invalid_parameter', { message: `${String(issue.path[0])} ${issue.message}.` });
}
