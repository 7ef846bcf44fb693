import type { IncomingMessage } from 'node:http';
import { parse } from 'node:querystring';
import type { z } from 'zod';
import { isJsonObject } from '../../../shared/contract/envelope.js';
import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import { ApiError } from '../api-error.js';

/** Whether a request announces a body. */
export function hasBody({ headers }: IncomingMessage): boolean {
  return Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;
}

/** Reads a body as text, and stops at the limit. The connection survives, so that the refusal arrives. */
export async function readBody(incoming: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  if (Number(incoming.headers['content-length']) > HTTP_LIMITS.bodyBytes) throw new ApiError('body_too_large');
  try {
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > HTTP_LIMITS.bodyBytes) break;
      chunks.push(chunk);
    }
  } catch {
    throw new ApiError('invalid_body');
  }
  if (bytes > HTTP_LIMITS.bodyBytes) throw new ApiError('body_too_large');
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** The fields of a JSON body, whatever its `Content-Type`. An empty body has none, and null is an empty value. */
export function bodyFields(body: string): Record<string, unknown> {
  let fields: unknown;
  try {
    fields = JSON.parse(body.trim() || '{}');
  } catch {
    throw new ApiError('invalid_body');
  }
  if (!isJsonObject(fields)) throw new ApiError('invalid_body');
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, value ?? '']));
}

/** A URL's query parameters. One that is repeated becomes an array. */
export function queryFields(url: string): Record<string, unknown> {
  const start = url.indexOf('?');
  // By default, keys past the thousandth would be dropped without a word.
  return start < 0 ? {} : parse(url.slice(start + 1), '&', '=', { maxKeys: 0 });
}

/** Checks parameters against their schema, or throws an `ApiError` that names the one at fault. */
export function parseFields<Value>(schema: z.ZodType<Value>, fields: Record<string, unknown>): Value {
  // The recipient comes from the token alone, so this parameter is neither obeyed nor refused.
  const { recipient_id: _, ...others } = fields;
  const parsed = schema.safeParse(others);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const message =
    issue?.code === 'unrecognized_keys'
      ? `${JSON.stringify(issue.keys[0]?.slice(0, 64))} is not a parameter of this route.`
      : `${String(issue?.path[0])} ${issue?.message}.`;
  throw new ApiError('invalid_parameter', { message });
}
