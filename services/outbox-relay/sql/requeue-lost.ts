import type { Outbox } from '../../../shared/database/outbox.js';
import type { Position } from '../position.js';

/** Rows that one statement requeues. */
export const REQUEUE_LIMIT = 10_000;

/** A row whose message will never get an outcome. */
export interface LostRow {
  event_id: string;
  /** Whether the stream no longer holds it, or the consumer has passed it. */
  cause: 'gone' | 'passed';
}

/**
 * Makes lost rows unpublished again. Every receipt that was written before `position` was read must have been applied.
 * Rows of an earlier stream cannot be found through the index, so they are looked for only with `anyStream`.
 */
export function requeueLost({ database, table }: Outbox, position: Position, anyStream: boolean): Promise<LostRow[]> {
  const gone = '(stream_created <> $1 OR stream_seq < $2 OR stream_seq > $3)';
  const lost = `stream_seq <= $4 OR stream_seq > $3 ${anyStream ? 'OR stream_created <> $1' : ''}`;
  return database.query<LostRow>(
    `WITH lost AS (
       SELECT id, ${gone} AS gone FROM ${table} WHERE ${lost} LIMIT ${REQUEUE_LIMIT} FOR UPDATE SKIP LOCKED
     )
     UPDATE ${table} AS outbox
     SET stream_seq = NULL, stream_created = NULL, republished = republished + 1, passed = passed + (NOT gone)::int
     FROM lost WHERE outbox.id = lost.id AND outbox.id = ANY (ARRAY(SELECT id FROM lost))
     RETURNING left(event_id, 200) AS event_id, CASE WHEN gone THEN 'gone' ELSE 'passed' END AS cause`,
    [position.streamCreated, position.firstSeq, position.lastSeq, Math.max(position.passedSeq, position.firstSeq - 1)],
  );
}
