import type { ConsumerInfo, StreamInfo } from '@nats-io/jetstream';
import { positionOf } from '../../../shared/nats/topology.js';
import type { Outbox } from '../../../shared/outbox/outbox.js';
import { arrayParameter } from '../../../shared/postgres/client/array-parameter.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import { readCheckpoint } from '../../../shared/postgres/entities/index.js';

/** Where a row's message is: at or before this sequence, in the stream that was created at that time. */
export interface Placement {
  id: number;
  uid: string;
  seq: number;
  streamCreated: string;
  /** When JetStream confirmed it, in milliseconds since the epoch. */
  arrivedAt: number;
}

/** Marks rows as being in the stream, so that no relay publishes them again unless they are found lost. */
export async function markPublished({ database, table }: Outbox, rows: Placement[]): Promise<void> {
  await database.query(
    `UPDATE ${table} AS outbox SET stream_seq = placed.seq, stream_created = placed.created,
       -- If the message is lost, the next one has the time of this first arrival, however far the outbox's clock is ahead.
       created_at = least(created_at, to_timestamp(arrived_ms / 1000))
     FROM unnest($1::bigint[], $2::uuid[], $3::bigint[], $4::text[], $5::float[])
       AS placed (id, uid, seq, created, arrived_ms)
     -- After a failover, an id can belong to another row.
     WHERE outbox.id = placed.id AND outbox.uid = placed.uid
       -- Makes the planner use the primary key, however many rows there are.
       AND outbox.id = ANY ((SELECT $1::bigint[])::bigint[])`,
    [
      rows.map((row) => row.id),
      rows.map((row) => row.uid),
      rows.map((row) => row.seq),
      rows.map((row) => row.streamCreated),
      rows.map((row) => row.arrivedAt),
    ].map(arrayParameter<string | number>),
  );
}

/** Rows that one statement requeues, for each way of being lost. */
export const REQUEUE_LIMIT = 10_000;

/** How many rows would never have got an outcome. */
export interface Lost {
  /** The stream no longer holds them. */
  gone: number;
  /** The writer has moved past them. */
  passed: number;
}

/** The sequence up to which the writer has dealt with the consumer's stream. */
export async function readWrittenSeq(database: Database, consumer: ConsumerInfo): Promise<number> {
  const { consumer_created, stream_seq } = await database.read(readCheckpoint);
  return positionOf(consumer, consumer_created, stream_seq);
}

/**
 * Makes lost rows unpublished again. Every receipt that was saved before `writtenSeq` was read must have been applied.
 * Rows of an earlier stream cannot be found through the index, so they are looked for only with `anyStream`.
 */
export async function requeueLost(
  outbox: Outbox,
  { created, state }: StreamInfo,
  options: { writtenSeq: number; anyStream: boolean },
): Promise<Lost> {
  const conditions = ['stream_seq <= $4', 'stream_seq > $3'];
  if (options.anyStream) conditions.push('stream_seq IS NOT NULL AND stream_created <> $1');
  // The order, and a limit that the planner cannot see, make each a walk of the index, whatever the statistics say.
  const found = (condition: string): string => `SELECT * FROM (
    SELECT id, (stream_created <> $1 OR stream_seq < $2 OR stream_seq > $3) AS gone FROM ${outbox.table}
    WHERE ${condition} ORDER BY stream_seq LIMIT (SELECT ${REQUEUE_LIMIT}) FOR UPDATE SKIP LOCKED) AS found`;
  const [counts] = await outbox.database.query<Lost>(
    `WITH lost AS (
       ${conditions.map(found).join(' UNION ')}
     ), requeued AS (
       UPDATE ${outbox.table}
       SET stream_seq = NULL, stream_created = NULL, republished = republished + 1,
         -- Only being passed counts against the event itself.
         passed = passed + (id IN (SELECT id FROM lost WHERE NOT gone))::int
       WHERE id = ANY (ARRAY(SELECT id FROM lost))
     )
     SELECT count(*) FILTER (WHERE gone)::int AS gone, count(*) FILTER (WHERE NOT gone)::int AS passed FROM lost`,
    [created, state.first_seq, state.last_seq, Math.max(options.writtenSeq, state.first_seq - 1)],
  );
  return counts as Lost;
}
