import { z } from 'zod';
import { isSystemType } from '../catalog/interpret.js';
import { DEAD_LETTER_TYPE, EVENT_SUBJECT_PREFIX, LIMITS } from '../contract/constants.js';
import { formatEvent, isEventId, isEventType } from '../contract/envelope.js';
import { type ReadableMessage, readMessage, type UnreadableMessage } from '../contract/message.js';

// A relay stores a row that it cannot publish as a dead letter, and publishes a notice of it instead. The notice earns
// the row its receipt, and brings the dead letter back if Belfry's database goes back in time.

/** Room for all of a notice but the row's bytes. */
const OVERHEAD_BYTES = 2048;
/** More than any subject that can be published. */
const SUBJECT_LENGTH = 120;

const NOTICE = z.object({
  event_id: z.string().refine(isEventId),
  type: z.string().refine(isEventType).nullable(),
  subject: z.string().max(SUBJECT_LENGTH),
  payload: z.base64(),
  reason: z.string().max(500),
});

/** A notice, and the digest under which it records the dead letter. */
export interface Notice {
  subject: string;
  payload: Buffer;
  digest: string;
}

/** Makes the notice of a dead letter. It has as much of the bytes as fit into a message of the given size. */
export function toDeadLetterNotice({ event_id, type, reason, ...letter }: UnreadableMessage, maxBytes: number): Notice {
  const room = Math.max(Math.min(maxBytes, LIMITS.eventBytes) - OVERHEAD_BYTES, 0);
  // A system event never goes whole, since a notice that held one would be taken for forged.
  const length = letter.payload.length - Number(isSystemType(type ?? ''));
  const kept = Buffer.from(letter.payload.subarray(0, Math.min(length, Math.floor((room * 3) / 4))));
  const subject = letter.subject.slice(0, SUBJECT_LENGTH).toWellFormed();
  const { digest } = readMessage(subject, kept);
  const data = JSON.stringify({ event_id, type, subject, payload: kept.toString('base64'), reason });
  return {
    subject: EVENT_SUBJECT_PREFIX + DEAD_LETTER_TYPE,
    payload: Buffer.from(formatEvent({ event_id: `dead-letter-${digest}`, type: DEAD_LETTER_TYPE, data })),
    digest,
  };
}

/** The dead letter that a notice stands for; undefined if no relay would have sent it. */
export function readDeadLetterNotice(notice: ReadableMessage | UnreadableMessage): UnreadableMessage | undefined {
  const { data: fields } = NOTICE.safeParse('data' in notice && notice.data);
  if (!fields) return undefined;
  const { event_id, type, reason } = fields;
  const { subject, payload, digest, ...read } = readMessage(fields.subject, Buffer.from(fields.payload, 'base64'));
  if ('reason' in read) return { event_id, digest, type, subject, payload, reason };
  // A replay would apply it, and the sender may have no right to publish such an event.
  if (isSystemType(read.type)) return undefined;
  return { event_id: read.event_id, digest, type: read.type, subject, payload, reason };
}
