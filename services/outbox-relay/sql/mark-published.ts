import type { Outbox } from '../../../shared/outbox/outbox.js';

/** Where a row's message is: at or before this sequence, in the stream that was created at that time. */
export interface Placement {
  id: number;
  uid: string;
  seq: number;
  streamCreated: string;
}

/** Marks rows as being in the stream, so that no relay publishes them again unless they are found lost. */
export async function markPublished({ database, table }: Outbox, rows: Placement[]): Promise<void> {
  await database.query(
    `UPDATE ${table} AS outbox SET stream_seq = placed.seq, stream_created = placed.created
     FROM unnest($1::bigint[], $2::uuid[], $3::bigint[], $4::text[]) AS placed (id, uid, seq, created)
     -- After a failover, an id can belong to another row.
     WHERE outbox.id = placed.id AND outbox.uid = placed.uid
       -- Makes the planner use the primary key, however many rows there are.
       AND outbox.id = ANY ((SELECT $1::bigint[])::bigint[])`,
    [
      rows.map((row) => row.id),
      rows.map((row) => row.uid),
      rows.map((row) => row.seq),
      rows.map((row) => row.streamCreated),
    ],
  );
}
