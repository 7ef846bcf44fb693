import { EVENT_TYPE_PATTERN, LIMITS } from './constants.js';
import { InvalidEventError } from './errors.js';

/** What every event has, whatever its type. */
export interface Envelope {
  event_id: string;
  type: string;
  data: Record<string, unknown>;
}

const EVENT_ID_PATTERN = new RegExp(`^[^\\p{Cc}\\p{Cs}]{1,${LIMITS.eventIdLength}}$`, 'u');

/** Whether a value can identify an event: 1 to 200 characters, none of them a control or half an emoji. */
export function isEventId(value: unknown): value is string {
  return typeof value === 'string' && EVENT_ID_PATTERN.test(value);
}

/** Whether a value can be an event's type, and so part of a NATS subject. */
export function isEventType(value: unknown): value is string {
  return typeof value === 'string' && EVENT_TYPE_PATTERN.test(value);
}

/** Whether a parsed JSON value is an object, as opposed to an array or a scalar. */
export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}

/** The error for an event of this many bytes, which is over the limit. */
export function tooLarge(bytes: number): InvalidEventError {
  return new InvalidEventError(`The event is ${bytes} bytes long; the limit is ${LIMITS.eventBytes} (256 KiB).`);
}

/** Throws an `InvalidEventError` if an event of this many bytes is too large. */
export function checkEventSize(bytes: number): void {
  if (bytes > LIMITS.eventBytes) throw tooLarge(bytes);
}

/** Reads the envelope of a parsed event, or throws an `InvalidEventError` that names the field at fault. */
export function readEnvelope(value: unknown): Envelope {
  if (!isJsonObject(value)) throw new InvalidEventError('The event must be a JSON object.');
  const { event_id, type, data } = value;
  if (!isEventId(event_id)) {
    throw new InvalidEventError(`event_id must be a string of 1 to ${LIMITS.eventIdLength} printable characters.`);
  }
  if (!isEventType(type)) {
    throw new InvalidEventError(
      'type must be dot-separated words of letters, digits, "_" and "-", at most 100 characters in all.',
    );
  }
  if (!isJsonObject(data)) throw new InvalidEventError('data must be a JSON object.');
  if (nestsDeeperThan(data, LIMITS.eventDepth)) {
    throw new InvalidEventError(`data is nested more than ${LIMITS.eventDepth} levels deep.`);
  }
  return { event_id, type, data };
}

/** An event as the JSON that travels. `data` is JSON text already, and goes in as it is. */
export function formatEvent(event: { event_id: string | null; type: string | null; data: string | null }): string {
  return `{"event_id":${JSON.stringify(event.event_id)},"type":${JSON.stringify(event.type)},"data":${event.data}}`;
}
