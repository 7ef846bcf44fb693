import type { Database, Statement } from '../../../shared/postgres/client/database.js';
import { pause } from '../../../shared/runtime/time.js';
import { ApiError } from '../api-error.js';
import type { FamilyScope, Recipient } from './family-scope.js';
import { QueryBatcher } from './query-batcher.js';
import { FIND_REFERENCE, type Reference, SET_READ, type SetReadRow } from './sql/single-row.js';

const LIMITS = { concurrency: 2, batchSize: 256 };
// A large read-all or withdrawal holds its rows for seconds.
const LOCKED_RETRY_MS = { first: 5, longest: 200, total: 30_000 };

/** Does something with one row of a recipient. The row's id is in decimal, and fits a `bigint`. */
export type RowOperation<Result> = (recipient: Recipient, rowId: string) => Promise<Result>;

function batched<Row extends object>(
  database: Database,
  { kind, visible }: FamilyScope,
  statement: Statement,
  ...moreValues: unknown[]
): RowOperation<Row> {
  const batcher = new QueryBatcher(LIMITS, (batch: { recipient: Recipient; rowId: string }[]) => {
    const recipients = batch.map((asked) => asked.recipient.id);
    const ids = batch.map((asked) => asked.rowId);
    return database.query<Row>(statement, [kind, visible, recipients, ids, ...moreValues]);
  });
  return (recipient, rowId) => batcher.ask({ recipient, rowId });
}

/** Finds what one of a recipient's rows is about. */
export function createFindReference(database: Database, scope: FamilyScope): RowOperation<Reference> {
  return batched(database, scope, FIND_REFERENCE);
}

/** Marks a row as read or as unread. It also succeeds if the row is someone else's or does not exist. */
export function createSetRead(database: Database, scope: FamilyScope, isRead: boolean): RowOperation<void> {
  const setRead = batched<SetReadRow>(database, scope, SET_READ, isRead);
  return async (recipient, rowId) => {
    let waited = 0;
    while ((await setRead(recipient, rowId)).locked) {
      if (waited > LOCKED_RETRY_MS.total) throw new ApiError('overloaded');
      const delay = Math.min(waited + LOCKED_RETRY_MS.first, LOCKED_RETRY_MS.longest);
      await pause(delay);
      waited += delay;
    }
  };
}
