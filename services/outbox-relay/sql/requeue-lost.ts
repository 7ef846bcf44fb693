import type { Outbox } from '../../../shared/database/outbox.js';
import type { Position } from '../position.js';

/** Rows that one statement requeues. */
export const REQUEUE_LIMIT = 10_000;

/** How many rows will never get an outcome: the stream no longer holds them, or the consumer has passed them. */
export type Lost = Record<'gone' | 'passed', number>;

/**
 * Makes lost rows unpublished again. Every receipt that was written before `position` was read must have been applied.
 * Rows of an earlier stream cannot be found through the index, so they are looked for only with `anyStream`.
 */
export async function requeueLost({ database, table }: Outbox, position: Position, anyStream: boolean): Promise<Lost> {
  const gone = '(stream_created <> $1 OR stream_seq < $2 OR stream_seq > $3)';
  const lost = `stream_seq <= $4 OR stream_seq > $3 ${anyStream ? 'OR stream_created <> $1' : ''}`;
  const [counts] = await database.query<Lost>(
    `WITH lost AS (
       SELECT id, ${gone} AS gone FROM ${table} WHERE ${lost} LIMIT ${REQUEUE_LIMIT} FOR UPDATE SKIP LOCKED
     ), requeued AS (
       UPDATE ${table}
       SET stream_seq = NULL, stream_created = NULL, republished = republished + 1,
         passed = passed + (id IN (SELECT id FROM lost WHERE NOT gone))::int
       WHERE id = ANY (ARRAY(SELECT id FROM lost))
     )
     SELECT count(*) FILTER (WHERE gone)::int AS gone, count(*) FILTER (WHERE NOT gone)::int AS passed FROM lost`,
    [position.streamCreated, position.firstSeq, position.lastSeq, Math.max(position.passedSeq, position.firstSeq - 1)],
  );
  return counts as Lost;
}
