// The strings that answers give and later requests bring back. None needs a signature, because whatever it says, it only
// narrows the caller's own rows. Each is checked in full, since a value that PostgreSQL refuses would fail a whole batch.
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { ApiError } from '../api-error.js';
import type { Recipient } from './family-scope.js';

/** The largest id that a row can have. */
export const MAX_ID = 2n ** 63n - 1n;

/** Digits as a row's id, or undefined if no row can have it. */
export function toRowId(digits: string): string | undefined {
  const id = BigInt(digits);
  return id <= MAX_ID ? String(id) : undefined;
}

/** Where a page ended. */
export interface Cursor {
  /** The place of its last item. The time is text with microseconds, which a `Date` would drop. */
  after_at: string;
  after_id: string;
  /** For threads: the `as_of` of the first page. */
  firstPage?: string | undefined;
}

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
const UNDO = z.tuple([time], integer);

const REFUSALS = {
  cursor: 'cursor must be the next_cursor of an earlier page.',
  as_of: 'as_of must be the as_of of a list.',
  since: 'since must be the as_of of a list.',
  undo: 'undo must be the undo that read-all or archive-all gave.',
};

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

/**
 * Stands for the recipient in an `as_of` or an `undo`, so that a page which outlives a change of user marks nothing.
 * It is negative, which tells it from the distances of an `as_of`.
 */
function ownerTag({ kind, id }: Recipient): number {
  return -1 - crc32(`${kind} ${id}`);
}

function namesNobodyElse(numbers: number[], recipient: Recipient): boolean {
  return numbers.every((number) => number >= 0 || number === ownerTag(recipient));
}

/** The cursor of the page that follows. Its `after_at` is in UTC. */
export function encodeCursor({ after_at, after_id, firstPage }: Cursor): string {
  return encode(after_at, after_id) + (firstPage ? `.${firstPage}` : '');
}

/** Reads a cursor, or throws an `ApiError`. */
export function decodeCursor(cursor: string): Cursor {
  const [place = '', firstPage] = cursor.split(/\.(.*)/s);
  const [after_at, after_id] = decode(place, CURSOR, REFUSALS.cursor);
  return { after_at, after_id, firstPage };
}

/** A snapshot as an `as_of`. Running transactions are written as distances from `xmax`, so that many fit in a URL. */
export function encodeAsOf({ origin, snapshot, taken_at }: SnapshotRow, recipient: Recipient): string {
  const [, xmax = '', running] = snapshot.split(':');
  const distances = running ? running.split(',').map((xid) => Number(xmax) - Number(xid)) : [];
  return encode(taken_at, origin, xmax, ...distances, ownerTag(recipient));
}

/** Reads the `as_of` that this parameter carries, or throws an `ApiError`. */
export function decodeAsOf(asOf: string, parameter: 'as_of' | 'since' | 'cursor'): AsOf {
  const [taken_at, origin, xmax, ...numbers] = decode(asOf, AS_OF, REFUSALS[parameter]);
  const distances = numbers.filter((number) => number >= 0);
  return { origin, xmax, running: distances.map((distance) => xmax - distance), taken_at };
}

/** Whether an `as_of` was given to this recipient. */
export function isOwnAsOf(asOf: string, recipient: Recipient): boolean {
  const [_takenAt, _origin, _xmax, ...numbers] = decode(asOf, AS_OF, REFUSALS.as_of);
  return namesNobodyElse(numbers, recipient);
}

/** The `undo` of the request that marked a recipient's rows at this time. */
export function encodeUndo(markedAt: string, recipient: Recipient): string {
  return encode(markedAt, ownerTag(recipient));
}

/** Gives the time of an `undo` or an `as_of`, or undefined if it is somebody else's. It may throw an `ApiError`. */
export function decodeUndo(undo: string, recipient: Recipient): string | undefined {
  const [markedAt, ...numbers] = decode(undo, UNDO, REFUSALS.undo);
  // The origin of an `as_of` may be negative too, so only the last number is a tag.
  return namesNobodyElse(numbers.slice(-1), recipient) ? markedAt : undefined;
}

/** Reads a thread's key, which is its `bigint` in hexadecimal, or throws an `ApiError`. */
export function decodeThreadKey(key: string): string {
  if (/^[0-9a-f]{1,16}$/.test(key)) return String(BigInt.asIntN(64, BigInt(`0x${key}`)));
  throw new ApiError('invalid_parameter', { message: "thread must be the key of an item's thread." });
}
