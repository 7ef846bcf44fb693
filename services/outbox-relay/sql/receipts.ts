import { type Outbox, ROW_BYTES } from '../../../shared/outbox/outbox.js';
import { type Database, prepared } from '../../../shared/postgres/client/database.js';

/** Receipts that one read returns. Each is about one batch of a writer. */
export const RECEIPT_LIMIT = 50;

// Statistics say nothing true about a queue.
const READ_RECEIPTS = prepared(
  `SELECT id, row_ids, row_uids FROM tb_outbox_receipt WHERE outbox_id = $1 ORDER BY id LIMIT ${RECEIPT_LIMIT}`,
  { fixedPlan: true },
);
// The range keeps a plan that was made for few receipts from reading all of the outbox's.
const DELETE_RECEIPTS = prepared('DELETE FROM tb_outbox_receipt WHERE outbox_id = $1 AND id = ANY ($2) AND id <= $3', {
  fixedPlan: true,
});

/** Some receipts, merged. The arrays are PostgreSQL literals, which go on to the outbox unparsed. */
export interface Receipts {
  ids: string[];
  rowIds: string;
  rowUids: string;
}

/** Reads the oldest receipts for one outbox. */
export async function readReceipts(database: Database, outboxId: string): Promise<Receipts> {
  const rows = await database.query<{ id: string; row_ids: string; row_uids: string }>(READ_RECEIPTS, [outboxId]);
  const merge = (column: 'row_ids' | 'row_uids'): string => `{${rows.map((row) => row[column])}}`;
  return { ids: rows.map((row) => row.id), rowIds: merge('row_ids'), rowUids: merge('row_uids') };
}

/** Deletes receipts whose rows have left the outbox. Their ids are in order. */
export async function deleteReceipts(database: Database, outboxId: string, ids: string[]): Promise<void> {
  await database.query(DELETE_RECEIPTS, [outboxId, ids, ids.at(-1)]);
}

/** The rows that were deleted, and the share of them that had been marked as published. */
export interface Deleted {
  ids: number[];
  marked_rows: number;
  marked_bytes: number;
}

/** Deletes rows that have an outcome. An id alone proves nothing: it can be guessed, or reused after a restore. */
export async function deleteRows(outbox: Outbox, { rowIds, rowUids }: Receipts): Promise<Deleted> {
  // The sub-select hides the array's length, for which the planner would scan the whole table.
  const [deleted] = await outbox.database.query<Deleted>(
    `WITH deleted AS (
       DELETE FROM ${outbox.table} WHERE id = ANY ((SELECT $1::bigint[])::bigint[]) AND uid = ANY ($2::uuid[])
       RETURNING id, CASE WHEN stream_seq IS NOT NULL THEN ${ROW_BYTES} END AS bytes
     )
     SELECT coalesce(json_agg(id), '[]') AS ids, count(bytes)::float AS marked_rows,
       coalesce(sum(bytes), 0)::float AS marked_bytes
     FROM deleted`,
    [rowIds, rowUids],
  );
  return deleted as Deleted;
}
