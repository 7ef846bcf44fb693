import type { ReadAllQuery, ReadAllResult } from '../../../shared/contract/http.js';
import type { Database, Statement } from '../../../shared/postgres/client/database.js';
import { DatabaseUnavailableError } from '../../../shared/postgres/client/errors.js';
import type { FamilyScope, Recipient } from './family-scope.js';
import { filterValues } from './filters.js';
import { decodeUndo, encodeUndo } from './opaque-values.js';
import { PerRecipientQueue } from './per-recipient-queue.js';
import {
  MARK_ALL_READ,
  MARK_ALL_READ_BY_BOTH,
  type MarkAllReadRow,
  READ_ALL_FILTERS,
  UNDO_MARK_ALL_READ,
} from './sql/mark-all-read.js';

// Enough to change a million rows on a busy server.
const DEADLINE_MS = 120_000;
const MAX_WAIT_MS = 30_000;
const DEADLOCK = { code: '40P01', attempts: 5 };

/** Read-all and its inverse. */
export interface MarkAllRead {
  /** Marks the recipient's shown rows that pass the filters of both the query and the body. */
  markAllRead(recipient: Recipient, inQuery: ReadAllQuery, inBody: ReadAllQuery): Promise<ReadAllResult>;
  /** Makes unread again the rows that the read-all with this `undo` marked, and gives their number. */
  undoMarkAllRead(recipient: Recipient, undo: string): Promise<number>;
}

/** The filters as one JSON record, or as two if a filter has a different value in each place. */
function toRecords(inQuery: ReadAllQuery, inBody: ReadAllQuery): string[] {
  const [query, body] = [inQuery, inBody].map((filters) => filterValues(READ_ALL_FILTERS, filters));
  const bodyWins = { ...query, ...body };
  const queryWins = { ...bodyWins, ...query };
  return [...new Set([JSON.stringify(bodyWins), JSON.stringify(queryWins)])];
}

/** Makes read-all and its inverse. `concurrency` is how many of their updates run at a time. */
export function createMarkAllRead(database: Database, scope: FamilyScope, concurrency: number): MarkAllRead {
  const queue = new PerRecipientQueue({ concurrency, maxWaitMs: MAX_WAIT_MS });

  /** A withdrawal locks rows in another order. If PostgreSQL ends this side of the deadlock, it is tried again. */
  async function retryingDeadlocks<Row extends object>(statement: Statement, values: unknown[]): Promise<Row> {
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

  async function update<Row extends object>(
    recipient: Recipient,
    statement: Statement,
    moreValues: unknown[],
  ): Promise<Row> {
    const values = [scope.kind, scope.visible, recipient.id, ...moreValues];
    // This has the usual short deadline, so a silent server is noticed in seconds, and not at the update's deadline.
    await database.query('SELECT');
    return queue.run(recipient.id, () => retryingDeadlocks<Row>(statement, values));
  }

  return {
    async markAllRead(recipient, inQuery, inBody) {
      const records = toRecords(inQuery, inBody);
      const statement = records.length === 1 ? MARK_ALL_READ : MARK_ALL_READ_BY_BOTH;
      const { count, read_at } = await update<MarkAllReadRow>(recipient, statement, records);
      return { updated_count: count, undo: count > 0 ? encodeUndo(read_at) : null };
    },
    async undoMarkAllRead(recipient, undo) {
      return (await update<{ count: number }>(recipient, UNDO_MARK_ALL_READ, [decodeUndo(undo)])).count;
    },
  };
}
