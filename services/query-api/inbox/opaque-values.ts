// The strings that answers give and later requests bring back. None needs a signature, because whatever it says, it only
// narrows the caller's own rows. Each is checked in full, since a value that PostgreSQL refuses would fail a whole batch.
import { z } from 'zod';
import { ApiError } from '../api-error.js';

/** The largest id that a row can have. */
export const MAX_ID = 2n ** 63n - 1n;

/** Digits as a row's id, or undefined if no row can have it. */
export function toRowId(digits: string): string | undefined {
  const id = BigInt(digits);
  return id <= MAX_ID ? String(id) : undefined;
}

/** The last row of a page. The time is text with microseconds, which a `Date` would drop. */
export type Cursor = readonly [createdAt: string, id: string];

/** A value of the SQL type `belfry_as_of`. */
export interface AsOf {
  origin: number;
  xmax: number;
  running: number[];
  taken_at: string;
}

/** What a statement says of its own snapshot. `snapshot` is a `pg_snapshot`: "xmin:xmax:running,running". */
export interface SnapshotRow {
  origin: string;
  snapshot: string;
  taken_at: string;
}

const time = z.iso
  .datetime()
  .max('2027-01-02T03:04:05.678901Z'.length)
  .refine((text) => !text.startsWith('0000'));
const integer = z
  .string()
  .regex(/^-?\d{1,15}$/)
  .transform(Number);
const rowId = z.string().refine((id) => /^-?\d+$/.test(id) && BigInt(id.replace('-', '')) <= MAX_ID);

const CURSOR = z.tuple([time, rowId]);
const AS_OF = z.tuple([time, integer, integer], integer);
const UNDO = z.tuple([time]);

/** Every opaque value begins with a time in UTC, which the statements give without its "Z". */
function encode(utcTime: string, ...others: (string | number)[]): string {
  return Buffer.from([`${utcTime}Z`, ...others].join(' ')).toString('base64url');
}

function decode<Parts>(value: string, schema: z.ZodType<Parts>, message: string): Parts {
  const bytes = Buffer.from(value, 'base64url');
  const { data } = schema.safeParse(bytes.toString().split(' '));
  // Node skips the characters that are not base64.
  if (data && bytes.toString('base64url') === value) return data;
  throw new ApiError('invalid_parameter', { message });
}

/** The cursor of the page that follows this row. */
export function encodeCursor(createdAt: string, id: string): string {
  return encode(createdAt, id);
}

/** Reads a cursor, or throws an `ApiError`. */
export function decodeCursor(cursor: string): Cursor {
  return decode(cursor, CURSOR, 'cursor must be the next_cursor of an earlier page.');
}

/** A snapshot as an `as_of`. Running transactions are written as distances from `xmax`, so that many fit in a URL. */
export function encodeAsOf({ origin, snapshot, taken_at }: SnapshotRow): string {
  const [, xmax = '', running] = snapshot.split(':');
  const distances = running ? running.split(',').map((xid) => Number(xmax) - Number(xid)) : [];
  return encode(taken_at, origin, xmax, ...distances);
}

/** Reads the `as_of` that this parameter carries, or throws an `ApiError`. */
export function decodeAsOf(asOf: string, parameter: 'as_of' | 'since'): AsOf {
  const [taken_at, origin, xmax, ...distances] = decode(asOf, AS_OF, `${parameter} must be the as_of of a list.`);
  return { origin, xmax, running: distances.map((distance) => xmax - distance), taken_at };
}

/** The `undo` of the read-all that gave its rows this `read_at`. */
export function encodeUndo(readAt: string): string {
  return encode(readAt);
}

/** Reads an `undo` and gives its `read_at`, or throws an `ApiError`. */
export function decodeUndo(undo: string): string {
  return decode(undo, UNDO, 'undo must be the undo that read-all gave.')[0];
}

/** Reads a thread's key, which is its `bigint` in hexadecimal, or throws an `ApiError`. */
export function decodeThreadKey(key: string): string {
  if (/^[0-9a-f]{1,16}$/.test(key)) return String(BigInt.asIntN(64, BigInt(`0x${key}`)));
  throw new ApiError('invalid_parameter', { message: "thread must be the key of an item's thread." });
}
