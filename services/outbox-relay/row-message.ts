import { EVENT_SUBJECT_PREFIX, LIMITS } from '../../shared/contract/constants.js';
import { formatEvent, isEventId, isEventType, tooLarge } from '../../shared/contract/envelope.js';
import { readMessage } from '../../shared/contract/message.js';
import { toDeadLetterNotice } from '../../shared/outbox/dead-letter-notice.js';
import { ROW_OVERHEAD_BYTES } from '../../shared/outbox/outbox.js';
import type { Failure } from '../../shared/postgres/record-failures.js';
import type { Row } from './sql/read-rows.js';

/** A row is given up once the writer has moved past it this often with no outcome. */
const MAX_PASSES = 3;

/** A row as it goes into the stream. */
export interface Outgoing {
  row: Row;
  subject: string;
  payload: Buffer;
  /** Set if the row cannot or must not be published. The message is then only a notice of that. */
  deadLetter?: Failure;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Turns a row into its message. */
export function toMessage(row: Row, brokerLimit: number): Outgoing {
  const text = row.data ?? 'null';
  const validJson = isJson(text);
  // The data goes in as it was written, since parsing would round its large integers. What is not JSON goes in as a string.
  const data = validJson ? text : JSON.stringify(text);
  const payload = Buffer.from(formatEvent({ event_id: row.event_id, type: row.type, data }));
  const subject = EVENT_SUBJECT_PREFIX + row.type;
  const fits = payload.length <= LIMITS.eventBytes && row.bytes <= brokerLimit;
  const validEnvelope = isEventId(row.event_id) && isEventType(row.type);
  if (validJson && fits && validEnvelope && row.passed < MAX_PASSES) return { row, subject, payload };

  const message = readMessage(subject, payload);
  const published = { at: row.created_at, seq: row.id };
  const fail = (reason: string): Outgoing => {
    const { digest, ...notice } = toDeadLetterNotice({ ...message, reason }, brokerLimit);
    const attempts = Math.max(row.passed, 1);
    return { row, ...notice, deadLetter: { message: { ...message, digest }, published, reason, attempts } };
  };
  // The payload of a huge row has been cut, and its own size is the larger.
  const size = Math.max(payload.length, row.bytes - ROW_OVERHEAD_BYTES);
  if (payload.length > LIMITS.eventBytes) return fail(tooLarge(size).message);
  if (!validJson) return fail('data is not valid JSON.');
  if ('reason' in message) return fail(message.reason);
  if (!fits) return fail(`The event is ${payload.length} bytes long, which is more than NATS is set to take.`);
  return fail(`The event was published ${row.passed} times, and was never in the stream when the writer came to it.`);
}
