import { readMessage } from '../../shared/bus/message.js';
import type { Attempt } from './attempt.js';
import type { Retry } from './sql/claim-retries.js';
import type { Writer } from './writer.js';

/** One crash makes an event a suspect, perhaps for a neighbour's fault. The next three are its own. */
const MAX_CRASHES = 4;

function toAttempt({ event_id, digest, subject, payload, attempts, crashes }: Retry): Attempt {
  const message = { ...readMessage(subject, payload), event_id, digest };
  if (crashes < MAX_CRASHES) return { message, number: attempts + 1 };
  const reason = 'The writer died each time that it tried this event; look at the catalog entry for its type.';
  return { message: { ...message, reason }, number: attempts + crashes };
}

/** Makes the next attempt at events that failed before, or were replayed. */
export function settleRetries(writer: Writer, retries: Retry[], maxDeliver: number): Promise<void> {
  return writer.write(retries.map(toAttempt), maxDeliver);
}
