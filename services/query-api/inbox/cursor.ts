import { z } from 'zod';
import { ApiError } from '../api-error.js';
import { MAX_ID } from './scope.js';

/** The last row of a page. The time is text with microseconds, which a `Date` would drop. */
export type Position = readonly [createdAt: string, id: string];

const PositionSchema = z.tuple([
  z.iso.datetime({ precision: 6 }).refine((time) => !time.startsWith('0000')),
  z.string().refine((id) => /^-?\d+$/.test(id) && BigInt(id.replace('-', '')) <= MAX_ID),
]);

/** A position as an opaque cursor. It needs no signature: it only ever moves within the caller's own rows. */
export function encodeCursor(position: Position): string {
  return Buffer.from(position.join(' ')).toString('base64url');
}

/** Reads a cursor, or throws an `ApiError`. */
export function decodeCursor(cursor: string): Position {
  const { data } = PositionSchema.safeParse(Buffer.from(cursor, 'base64url').toString().split(' '));
  if (data && encodeCursor(data) === cursor) return data;
  throw new ApiError('invalid_parameter', { message: 'cursor must be the next_cursor of an earlier page.' });
}
