import type { Context } from 'hono';
import type { Env } from '../http/env.js';
import { MAX_ID } from '../inbox/index.js';

/** Reads a path's digits as a row's id, and notes it for the access log. It is undefined if no row can have it. */
export function readRowId(context: Context<Env>, digits: string): string | undefined {
  const id = BigInt(digits);
  const rowId = id <= MAX_ID ? String(id) : undefined;
  context.set('notificationId', rowId);
  return rowId;
}
