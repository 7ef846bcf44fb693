import { type Outbox, ROW_BYTES } from '../../../shared/outbox/outbox.js';

/** The rows that were deleted, and the share of them that had been marked as published. */
export interface Deleted {
  ids: number[];
  marked_rows: number;
  marked_bytes: number;
}

/** Deletes rows that have an outcome. An id alone proves nothing: it can be guessed, or reused after a restore. */
export async function deleteRows(outbox: Outbox, ids: string | number[], uids: string | string[]): Promise<Deleted> {
  // The sub-select hides the array's length, for which the planner would scan the whole table.
  const [deleted] = await outbox.database.query<Deleted>(
    `WITH deleted AS (
       DELETE FROM ${outbox.table} WHERE id = ANY ((SELECT $1::bigint[])::bigint[]) AND uid = ANY ($2::uuid[])
       RETURNING id, CASE WHEN stream_seq IS NOT NULL THEN ${ROW_BYTES} END AS bytes
     )
     SELECT coalesce(json_agg(id), '[]') AS ids, count(bytes)::float AS marked_rows,
       coalesce(sum(bytes), 0)::float AS marked_bytes
     FROM deleted`,
    [ids, uids],
  );
  return deleted as Deleted;
}
