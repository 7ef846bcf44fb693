import type { Outbox } from '../../../shared/database/outbox.js';

/** Where a row's message is: at or before this sequence, in the stream that was created at that time. */
export interface Placement {
  id: number;
  seq: number;
  streamCreated: string;
}

/** Marks rows as being in the stream, so that no relay publishes them again unless they are found lost. */
export async function parkRows({ database, table }: Outbox, rows: Placement[]): Promise<void> {
  await database.query(
    `UPDATE ${table} AS outbox SET stream_seq = placed.seq, stream_created = placed.created
     FROM unnest($1::bigint[], $2::bigint[], $3::text[]) AS placed (id, seq, created)
     WHERE outbox.id = placed.id AND outbox.id = ANY ((SELECT $1::bigint[])::bigint[])`,
    [rows.map((row) => row.id), rows.map((row) => row.seq), rows.map((row) => row.streamCreated)],
  );
}
