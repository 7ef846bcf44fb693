import { readMessage } from '../../../shared/contract/message.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { Attempt } from '../attempt.js';
import { claimRetries, type Retry } from '../sql/retries.js';
import type { Writer } from '../writer.js';

const POLL_MS = 500;
const SLICE_MS = 100;
const BATCH_EVENTS = 500;

/** One crash makes an event a suspect, perhaps for a neighbour's fault. The next three are its own. */
const MAX_CRASHES = 4;
const KILLS_THE_WRITER = 'The writer died each time that it tried this event; look at the catalog entry for its type.';

function toAttempt(retry: Retry): Attempt {
  const { event_id, digest, subject, payload, attempts, crashes, reason } = retry;
  const message = { ...readMessage(subject, payload), event_id, digest };
  const published = { at: retry.published_at, seq: retry.published_seq };
  const attempt = { message, published, number: attempts + 1, crashes, from: 'retries' as const };
  // What is unreadable stays so. Its first reason stands, since the relay saw the row as it was written.
  if ('reason' in message) return { ...attempt, message: { ...message, reason } };
  if (crashes < MAX_CRASHES) return attempt;
  return { ...attempt, message: { ...message, reason: KILLS_THE_WRITER }, number: attempts + crashes };
}

/** Feeds a writer the events that failed before, or were replayed, when they are due. */
export class Retries {
  private dueAt = 0;

  constructor(
    private readonly database: Queryable,
    private readonly writer: Writer,
  ) {}

  /** Milliseconds until it is time to look for them again. */
  get dueIn(): number {
    return Math.max(this.dueAt - performance.now(), 0);
  }

  /** Works for a slice of time at most, so that a flood of bad events leaves room for the good ones. */
  async work(maxAttempts: number): Promise<void> {
    const end = performance.now() + SLICE_MS;
    while (this.dueIn === 0 && performance.now() < end) {
      const retries = await claimRetries(this.database, BATCH_EVENTS);
      if (retries.length === 0) {
        this.dueAt = performance.now() + POLL_MS;
        return;
      }
      const { finished } = await this.writer.start(retries.map(toAttempt), maxAttempts);
      await finished;
    }
  }
}
