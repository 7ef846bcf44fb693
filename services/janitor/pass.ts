import type { Database } from '../../shared/database/database.js';
import type { Chore } from './chore.js';
import { NOTIFICATIONS } from './chores/notifications.js';
import { OUTCOMES } from './chores/outcomes.js';
import { PAYLOADS } from './chores/payloads.js';
import { RECEIPTS } from './chores/receipts.js';
import { countDue, sweep } from './sweep.js';

/** Every chore, in order. Notifications go before the outcomes that wait for them. */
export const CHORES: readonly Chore[] = [...NOTIFICATIONS, PAYLOADS, OUTCOMES, RECEIPTS];

/** How many passes `tb_janitor_run` remembers. */
export const KEPT_RUNS = 1000;

const RECORD = `
  WITH run AS (
    INSERT INTO tb_janitor_run (started_at, deleted) VALUES (now() - $1 * interval '1 ms', $2) RETURNING id
  )
  DELETE FROM tb_janitor_run WHERE id <= (SELECT id FROM run) - ${KEPT_RUNS}`;

/** What a pass did, or in a dry run would do. */
export interface PassReport {
  dry_run: boolean;
  /** False if it was asked to stop first. Such a pass is not recorded. */
  finished: boolean;
  duration_ms: number;
  /** Rows, by chore. */
  deleted: Record<string, number>;
}

/** How to run a pass. */
export interface PassOptions {
  stopping: AbortSignal;
  dryRun?: boolean;
  /** Hears of every batch, also those of a pass that fails later. */
  onBatch?(chore: string, rows: number): void;
}

/** Does every chore once, and records the pass. */
export async function runPass(database: Database, options: PassOptions): Promise<PassReport> {
  const { stopping, dryRun = false, onBatch } = options;
  const startedAt = performance.now();
  const deleted: Record<string, number> = {};
  for (const chore of CHORES) {
    let total = 0;
    if (!dryRun) {
      for await (const rows of sweep(database, chore, stopping)) {
        total += rows;
        onBatch?.(chore.name, rows);
      }
    } else if (!stopping.aborted) total = await countDue(database, chore);
    deleted[chore.name] = total;
  }
  const duration_ms = Math.round(performance.now() - startedAt);
  const finished = !stopping.aborted;
  if (finished && !dryRun) await database.query(RECORD, [duration_ms, deleted]);
  return { dry_run: dryRun, finished, duration_ms, deleted };
}
