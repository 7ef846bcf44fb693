import { LIMITS } from '../contract/constants.js';

/** An event as the outbox holds it. PostgreSQL accepts any such row; whether it is a valid event is found out later. */
export interface OutboxRow {
  event_id: string | null;
  type: string | null;
  /** JSON text. */
  data: string | null;
}

// What is kept of a runaway event. It is far above the limit, so an event that is cut here is always a dead letter.
const MOST_CHARACTERS = 16 * LIMITS.eventBytes;
const MOST_NAME_CHARACTERS = 5 * LIMITS.eventIdLength;

/** Stands for what JSON cannot say. No field accepts it, whereas `null` would pass for absent and "NaN" for an id. */
const unencodable = (what: string): object => ({ unencodable: what });

/** U+001A is not printable, so a name that had to be changed is never taken for another valid one. */
function encodeName(name: unknown): string | null {
  return typeof name === 'string' ? name.slice(0, MOST_NAME_CHARACTERS).replace(/[\0\p{Cs}]/gu, '\u001a') : null;
}

function encodeScalar(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === 'number' && !Number.isFinite(value) ? unencodable(String(value)) : value;
}

/** About how many characters a value takes in JSON, without the values inside it. An array's holes are "null,". */
function sizeOf(key: string, value: unknown): number {
  if (value === undefined) return 0;
  const own = typeof value === 'string' ? value.length : Array.isArray(value) ? 'null,'.length * value.length : 0;
  return '"":,'.length + key.length + own;
}

function encodeData(data: unknown): string | null {
  const ancestors: unknown[] = [];
  let room = MOST_CHARACTERS;
  function replace(this: Record<string, unknown>, key: string, given: unknown): unknown {
    if (room <= 0) return undefined;
    while (ancestors.length > 0 && ancestors.at(-1) !== this) ancestors.pop();
    let value = given === null && this[key] instanceof Date ? unencodable('Invalid Date') : encodeScalar(given);
    if (typeof value === 'object' && ancestors.includes(value)) value = unencodable('cycle');
    if (typeof value === 'string' && value.length > room) value = value.slice(0, room);
    if (Array.isArray(value) && value.length > LIMITS.eventBytes) value = value.slice(0, LIMITS.eventBytes);
    room -= sizeOf(key, value);
    if (typeof value !== 'object' || value === null) return value;
    // One level past the limit is enough to make a dead letter that says so.
    if (ancestors.length > LIMITS.eventDepth) return null;
    ancestors.push(value);
    return value;
  }
  try {
    return JSON.stringify(data, replace) ?? null;
  } catch {
    return '"a getter or toJSON() in this data threw an error"';
  }
}

/** Encodes whatever it is given, and never throws for what an event holds. */
export function encodeEvent(event: unknown): OutboxRow {
  const { event_id, type, data }: Partial<Record<keyof OutboxRow, unknown>> = event ?? {};
  return { event_id: encodeName(event_id), type: encodeName(type), data: encodeData(data) };
}
