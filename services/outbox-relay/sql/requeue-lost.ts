import type { Outbox } from '../../../shared/outbox/outbox.js';
import type { Position } from '../position.js';

/** Rows that one statement requeues. */
export const REQUEUE_LIMIT = 10_000;

/** How many rows would never have got an outcome. */
export interface Lost {
  /** The stream no longer holds them. */
  gone: number;
  /** The consumer has moved past them. */
  skipped: number;
}

/**
 * Makes lost rows unpublished again. Every receipt that was written before `position` was read must have been applied.
 * Rows of an earlier stream cannot be found through the index, so they are looked for only with `anyStream`.
 */
export async function requeueLost(outbox: Outbox, position: Position, options: { anyStream: boolean }): Promise<Lost> {
  const { streamCreated, firstSeq, lastSeq, finishedSeq } = position;
  const [counts] = await outbox.database.query<Lost>(
    `WITH lost AS (
       SELECT id, (stream_created <> $1 OR stream_seq < $2 OR stream_seq > $3) AS gone
       FROM ${outbox.table}
       WHERE stream_seq <= $4 OR stream_seq > $3 ${options.anyStream ? 'OR stream_created <> $1' : ''}
       LIMIT ${REQUEUE_LIMIT} FOR UPDATE SKIP LOCKED
     ), requeued AS (
       UPDATE ${outbox.table}
       SET stream_seq = NULL, stream_created = NULL, republished = republished + 1,
         -- Only a skip counts against the event itself.
         passed = passed + (id IN (SELECT id FROM lost WHERE NOT gone))::int
       WHERE id = ANY (ARRAY(SELECT id FROM lost))
     )
     SELECT count(*) FILTER (WHERE gone)::int AS gone, count(*) FILTER (WHERE NOT gone)::int AS skipped FROM lost`,
    [streamCreated, firstSeq, lastSeq, Math.max(finishedSeq, firstSeq - 1)],
  );
  return counts as Lost;
}
