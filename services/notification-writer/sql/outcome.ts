import type { Attempt } from '../attempt.js';

/** The indexes, in the batch, of the events that a statement finished. The others had an outcome already. */
export interface Finished {
  delivered: number[];
  no_recipient: number[];
}

/** What every statement is told of an event. `n` is its index in the batch. */
export function outcomeFields({ message, published, number }: Attempt, n: number): Record<string, unknown> {
  return {
    n,
    event_id: message.event_id,
    digest: message.digest,
    type: message.type,
    attempts: number,
    published_ms: published.at,
    published_seq: published.seq,
  };
}

/** SQL: the assignments that turn a retrying outcome, `known`, into a finished one. It keeps its place. */
export const FINISH_RETRY = `
  outcome = excluded.outcome, attempts = greatest(known.attempts + 1, excluded.attempts), crashes = 0, reason = NULL,
  due_at = NULL, subject = excluded.subject, payload = excluded.payload, recorded_at = now()`;

/** SQL: the event is among the rows of `recorded`. `IS TRUE` makes it a hash look-up, whatever the planner expects. */
export const WAS_RECORDED = '((event_id, digest) IN (SELECT event_id COLLATE "default", digest FROM recorded)) IS TRUE';
