import type { ReadAllResult } from '../../../shared/contract/http.js';
import type { FilterValues } from '../../../shared/contract/http-filters.js';
import type { Database, Statement } from '../../../shared/postgres/client/database.js';
import { DatabaseUnavailableError } from '../../../shared/postgres/client/errors.js';
import type { FamilyScope, Recipient } from './family-scope.js';
import { filterValues } from './filters.js';
import { decodeUndo, encodeUndo } from './opaque-values.js';
import { PerRecipientQueue } from './per-recipient-queue.js';
import { type BulkMark, MARK_ALL, type MarkAllRow } from './sql/mark-all.js';

// Enough to change a million rows on a busy server.
const DEADLINE_MS = 120_000;
const MAX_WAIT_MS = 30_000;
const DEADLOCK = { code: '40P01', attempts: 5 };

/** More filters, and an `undo` that the caller has chosen: the `as_of` of a list, whose time the rows then get. */
export type MarkAllBody = FilterValues & { undo?: string };

/** Read-all, archive-all and their inverses. */
export interface MarkAll {
  /** Marks the recipient's shown rows that pass the filters of both the query and the body. */
  markAll(mark: BulkMark, recipient: Recipient, inQuery: FilterValues, inBody: MarkAllBody): Promise<ReadAllResult>;
  /** Takes back what the request with this `undo` marked, and gives the number of rows. */
  undoMarkAll(mark: BulkMark, recipient: Recipient, undo: string): Promise<number>;
}

/** Makes them. `concurrency` is how many of their updates run at a time. */
export function createMarkAll(database: Database, scope: FamilyScope, concurrency: number): MarkAll {
  const queue = new PerRecipientQueue({ concurrency, maxWaitMs: MAX_WAIT_MS });

  /** A withdrawal locks rows in another order. If PostgreSQL ends this side of the deadlock, it is tried again. */
  async function retryingDeadlocks(statement: Statement, values: unknown[]): Promise<MarkAllRow> {
    for (let attempt = 1; ; attempt++) {
      try {
        const [row] = await database.query<MarkAllRow>(statement, values, { deadlineMs: DEADLINE_MS });
        return row as MarkAllRow;
      } catch (error) {
        const lostDeadlock = error instanceof DatabaseUnavailableError && error.code === DEADLOCK.code;
        if (!lostDeadlock || attempt === DEADLOCK.attempts) throw error;
      }
    }
  }

  async function update(recipient: Recipient, statement: Statement, moreValues: unknown[]): Promise<MarkAllRow> {
    const values = [scope.kind, scope.visible, recipient.id, recipient.heldTo, ...moreValues];
    // This has the usual short deadline, so a silent server is noticed in seconds, and not at the update's deadline.
    await database.query('SELECT');
    return queue.run(recipient.id, () => retryingDeadlocks(statement, values));
  }

  return {
    async markAll(mark, recipient, inQuery, inBody) {
      const chosen_time = inBody.undo ? decodeUndo(inBody.undo, recipient) : null;
      if (chosen_time === undefined) return { updated_count: 0, undo: null };
      const values = [filterValues(inQuery, recipient), { ...filterValues(inBody, recipient), chosen_time }];
      const records = values.map((record) => JSON.stringify(record));
      const { count, marked_at } = await update(recipient, MARK_ALL[mark].mark, records);
      return { updated_count: count, undo: count > 0 ? encodeUndo(marked_at, recipient) : null };
    },
    async undoMarkAll(mark, recipient, undo) {
      const markedAt = decodeUndo(undo, recipient);
      return markedAt ? (await update(recipient, MARK_ALL[mark].undo, [markedAt])).count : 0;
    },
  };
}
