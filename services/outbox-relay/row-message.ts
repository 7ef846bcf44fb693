import { EVENT_SUBJECT_PREFIX, LIMITS } from '../../shared/contract/constants.js';
import { formatEvent, isEventId, isEventType, tooLarge } from '../../shared/contract/envelope.js';
import { readMessage } from '../../shared/contract/message.js';
import { ROW_OVERHEAD_BYTES } from '../../shared/outbox/outbox.js';
import type { Failure } from '../../shared/postgres/record-failures.js';
import type { Row } from './sql/read-rows.js';

/** A row is given up once the consumer has moved past it this often with no outcome. */
const MAX_SKIPS = 3;

/** A row as it goes into the stream. */
export interface Outgoing {
  row: Row;
  subject: string;
  payload: Buffer;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Turns a row into its message, or into a dead letter if it cannot or must not be published. */
export function toMessage(row: Row, brokerLimit: number): Outgoing | Failure {
  const text = row.data ?? 'null';
  const validJson = isJson(text);
  // The data goes in as it was written, since parsing would round its large integers. What is not JSON goes in as a string.
  const data = validJson ? text : JSON.stringify(text);
  const payload = Buffer.from(formatEvent({ event_id: row.event_id, type: row.type, data }));
  const subject = EVENT_SUBJECT_PREFIX + row.type;
  const fits = payload.length <= LIMITS.eventBytes && row.bytes <= brokerLimit;
  const validEnvelope = isEventId(row.event_id) && isEventType(row.type);
  if (validJson && fits && validEnvelope && row.skips < MAX_SKIPS) return { row, subject, payload };

  const message = readMessage(subject, payload);
  const published = { at: row.created_at, seq: row.id };
  const fail = (reason: string): Failure => ({ message, published, reason, attempts: Math.max(row.skips, 1) });
  // The payload of a huge row has been cut, and its own size is the larger.
  const size = Math.max(payload.length, row.bytes - ROW_OVERHEAD_BYTES);
  if (payload.length > LIMITS.eventBytes) return fail(tooLarge(size).message);
  if (!validJson) return fail('data is not valid JSON.');
  if ('reason' in message) return fail(message.reason);
  if (!fits) return fail(`The event is ${payload.length} bytes long, which is more than NATS is set to take.`);
  return fail(`The consumer passed the event ${row.skips} times, and no writer recorded an outcome for it.`);
}
