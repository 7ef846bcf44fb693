import { hash } from 'node:crypto';
import { EVENT_SUBJECT_PREFIX } from './constants.js';
import { checkEventSize, isEventId, isEventType, isJsonObject, readEnvelope } from './envelope.js';
import { InvalidEventError } from './errors.js';

/** One content of one event, with the bytes that it came in. */
export interface Message {
  event_id: string;
  /** 32 hex digits. Equal for equal content, whatever the key order or spacing. */
  digest: string;
  type: string | null;
  subject: string;
  payload: Uint8Array;
}

/** A message whose envelope is sound. */
export interface ReadableMessage extends Message {
  type: string;
  data: Record<string, unknown>;
}

/** A message that no writer will ever be able to read. */
export interface UnreadableMessage extends Message {
  reason: string;
}

/** An event's place in the order of publishing. It stays the same through retries, replays and redeliveries. */
export interface Published {
  /** The earlier of its publishing and its first arrival in the stream, in milliseconds since the epoch. */
  at: number;
  /** Breaks a tie: the outbox row's id or, for a direct event, its stream sequence. */
  seq: number;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });
const digestOf = (content: string | Buffer): string => hash('sha256', content).slice(0, 32);

/** The envelope has bounded the depth. */
function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson)}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  let members = '';
  for (const key of Object.keys(value).sort()) members += `${JSON.stringify(key)}:${canonicalJson(value[key])},`;
  return `{${members}}`;
}

function parseJson(payload: Uint8Array): unknown {
  try {
    return JSON.parse(utf8.decode(payload));
  } catch {
    return undefined;
  }
}

/** The id under which an event is recorded: its own or, if that is unusable, a stand-in that begins like it. */
export function recordedId(eventId: string): string {
  if (isEventId(eventId)) return eventId;
  const start = String(eventId)
    .slice(0, 100)
    .replace(/[\p{Cc}\p{Cs}]/gu, '?');
  return `${start}~${digestOf(eventId).slice(0, 12)}`;
}

/** Identifies any bytes on any subject, and reads their envelope if it can. It never throws. */
export function readMessage(subject: string, payload: Uint8Array): ReadableMessage | UnreadableMessage {
  const value = parseJson(payload);
  try {
    checkEventSize(payload.length);
    if (value === undefined) throw new InvalidEventError('The event is not valid JSON in UTF-8.');
    const { event_id, type, data } = readEnvelope(value);
    if (subject !== EVENT_SUBJECT_PREFIX + type) {
      throw new InvalidEventError(`type is ${type}, but the event was published on the subject of another type.`);
    }
    return { event_id, digest: digestOf(type + canonicalJson(data)), type, subject, payload, data };
  } catch (error) {
    // The subject counts too, so that an event sent on the wrong one cannot stand in for the real event.
    const digest = digestOf(Buffer.concat([Buffer.from(`${subject} `), payload]));
    const { event_id, type } = isJsonObject(value) ? value : {};
    return {
      event_id: typeof event_id === 'string' ? recordedId(event_id) : `unreadable~${digest.slice(0, 12)}`,
      digest,
      type: isEventType(type) ? type : null,
      subject: subject.replaceAll('\0', '?'),
      payload,
      reason: (error as Error).message,
    };
  }
}
