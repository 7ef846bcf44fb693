import { readMessage } from '../../shared/bus/message.js';
import type { Attempt } from './attempt.js';
import type { Retry } from './sql/claim-retries.js';

/** One crash makes an event a suspect, perhaps for a neighbour's fault. The next three are its own. */
const MAX_CRASHES = 4;
const KILLS_THE_WRITER = 'The writer died each time that it tried this event; look at the catalog entry for its type.';

/** The next attempt at an event that failed before, or was replayed. */
export function toAttempt({ event_id, digest, subject, payload, attempts, crashes, reason }: Retry): Attempt {
  const message = { ...readMessage(subject, payload), event_id, digest };
  // What is unreadable stays so. Its first reason stands, since the relay saw the row as it was written.
  if ('reason' in message) return { message: { ...message, reason }, number: attempts + 1 };
  if (crashes < MAX_CRASHES) return { message, number: attempts + 1 };
  return { message: { ...message, reason: KILLS_THE_WRITER }, number: attempts + crashes };
}
