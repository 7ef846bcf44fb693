import type { ReadAllQuery, ReadAllResult } from '../../../shared/contract/http.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import { DatabaseUnavailableError } from '../../../shared/postgres/client/errors.js';
import { allowedByAll, type FamilyScope, wantedCategories } from './family-scope.js';
import { decodeAsOf, decodeThreadKey, decodeUndo, encodeUndo, MAX_ID } from './opaque-values.js';
import { PerRecipientQueue } from './per-recipient-queue.js';
import { MARK_ALL_READ, type MarkAllReadRow } from './sql/mark-all-read.js';
import { UNDO_MARK_ALL_READ } from './sql/undo-mark-all-read.js';

// Enough to change a million rows on a busy server.
const DEADLINE_MS = 120_000;
const MAX_WAIT_MS = 30_000;
const DEADLOCK = { code: '40P01', attempts: 5 };

/** Read-all and its inverse. */
export interface MarkAllRead {
  /** Marks the recipient's shown rows that pass every one of the filters. */
  markAllRead(recipientId: string, filters: readonly ReadAllQuery[]): Promise<ReadAllResult>;
  /** Makes unread again the rows that the read-all with this `undo` marked, and gives their number. */
  undoMarkAllRead(recipientId: string, undo: string): Promise<number>;
}

/** Several sets of filters as one, in the JSON that the statement reads. */
function combine(scope: FamilyScope, filters: readonly ReadAllQuery[]): string {
  const given = (name: Exclude<keyof ReadAllQuery, 'category'>): string[] =>
    filters.flatMap((filter) => filter[name] ?? []);
  const agreed = (values: string[]): string[] | null => allowedByAll(values.map((value) => [value]));
  const upToIds = [MAX_ID, ...given('up_to_id').map(BigInt)];
  const snapshots = given('as_of').map((asOf) => decodeAsOf(asOf, 'as_of'));
  return JSON.stringify({
    categories: wantedCategories(scope, filters),
    types: agreed(given('type')),
    severities: agreed(given('severity')),
    threads: agreed(given('thread').map(decodeThreadKey)),
    up_to_id: String(upToIds.sort((a, b) => Number(a - b))[0]),
    // A later snapshot sees all that an earlier one does.
    as_of: snapshots.sort((a, b) => Date.parse(a.taken_at) - Date.parse(b.taken_at) || a.xmax - b.xmax)[0],
  });
}

/** Makes read-all and its inverse. `concurrency` is how many of their updates run at a time. */
export function createMarkAllRead(database: Database, scope: FamilyScope, concurrency: number): MarkAllRead {
  const queue = new PerRecipientQueue({ concurrency, maxWaitMs: MAX_WAIT_MS });

  /** A withdrawal locks rows in another order. If PostgreSQL ends this side of the deadlock, it is tried again. */
  async function retryingDeadlocks<Row extends object>(statement: string, values: unknown[]): Promise<Row> {
    for (let attempt = 1; ; attempt++) {
      try {
        const [row] = await database.query<Row>(statement, values, { deadlineMs: DEADLINE_MS });
        return row as Row;
      } catch (error) {
        const lostDeadlock = error instanceof DatabaseUnavailableError && error.code === DEADLOCK.code;
        if (!lostDeadlock || attempt === DEADLOCK.attempts) throw error;
      }
    }
  }

  async function update<Row extends object>(recipientId: string, statement: string, values: unknown[]): Promise<Row> {
    // This has the usual short deadline, so a silent server is noticed in seconds, and not at the update's deadline.
    await database.query('SELECT');
    return queue.run(recipientId, () => retryingDeadlocks<Row>(statement, values));
  }

  return {
    async markAllRead(recipientId, filters) {
      const values = [scope.kind, recipientId, combine(scope, filters)];
      const { count, read_at } = await update<MarkAllReadRow>(recipientId, MARK_ALL_READ, values);
      return { updated_count: count, undo: count > 0 ? encodeUndo(read_at) : null };
    },
    async undoMarkAllRead(recipientId, undo) {
      const values = [scope.kind, scope.visible, recipientId, decodeUndo(undo)];
      return (await update<{ count: number }>(recipientId, UNDO_MARK_ALL_READ, values)).count;
    },
  };
}
