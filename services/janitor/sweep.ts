import type { Database } from '../../shared/database/database.js';
import { pause } from '../../shared/runtime/time.js';
import type { Chore } from './chore.js';

/** The most rows that one statement changes. */
export const BATCH_ROWS = 5000;

interface Batch {
  picked: number;
  changed: number;
  reached: string;
}

/**
 * A batch is one statement and holds nothing afterwards, so a janitor that is frozen or killed blocks no one. It skips
 * locked rows, so that two janitors share the work and neither waits for a user. The limit is hidden from the planner,
 * which on stale statistics expects few rows to be due, and would then read and sort all of them for every batch.
 */
function batchStatement({ table, due, age, set }: Chore): string {
  return `
    WITH picked AS MATERIALIZED (
      SELECT ctid, ${age} FROM ${table} WHERE ${due} AND ${age} >= $1
      ORDER BY ${age} LIMIT (SELECT ${BATCH_ROWS}) FOR UPDATE SKIP LOCKED
    ), changed AS (
      ${set ? `UPDATE ${table} SET ${set}` : `DELETE FROM ${table}`}
      WHERE ctid = ANY (ARRAY(SELECT ctid FROM picked)) RETURNING 1
    )
    SELECT count(*)::int AS picked, (SELECT count(*)::int FROM changed) AS changed, to_json(max(${age})) AS reached
    FROM picked`;
}

/** Does a chore in batches, and yields how many rows each changed, until none is due or `stopping` aborts. */
export async function* sweep(database: Database, chore: Chore, stopping: AbortSignal): AsyncGenerator<number> {
  const statement = batchStatement(chore);
  // Each batch starts where the last one ended, and not again behind the index entries of deleted rows.
  let from = '-infinity';
  while (!stopping.aborted) {
    const startedAt = performance.now();
    const [batch] = (await database.query<Batch>(statement, [from])) as [Batch];
    yield batch.changed;
    if (batch.picked < BATCH_ROWS) return;
    from = batch.reached;
    // Half of the time is left to readers, so the busier the database, the slower the sweep.
    await pause(performance.now() - startedAt, stopping);
  }
}

/** How many rows a chore would change in a pass that began now. */
export async function countDue(database: Database, chore: Chore): Promise<number> {
  const due = chore.dueAfterEarlierChores ?? chore.due;
  const [row] = await database.query(`SELECT count(*) FROM ${chore.table} WHERE ${due}`);
  return Number(row?.count);
}
