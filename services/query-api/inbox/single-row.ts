import type { Database, Statement } from '../../../shared/postgres/client/database.js';
import { pause } from '../../../shared/runtime/time.js';
import { ApiError } from '../api-error.js';
import type { FamilyScope } from './family-scope.js';
import { QueryBatcher } from './query-batcher.js';
import { FIND_REFERENCE, type Reference } from './sql/find-reference.js';
import { SET_READ, type SetReadRow } from './sql/set-read.js';

const LIMITS = { concurrency: 2, batchSize: 256 };
// A large read-all or withdrawal holds its rows for seconds.
const LOCKED_RETRY_MS = { first: 5, longest: 200, total: 30_000 };

/** Does something with one row of a recipient. The row's id is in decimal, and fits a `bigint`. */
export type RowOperation<Result> = (recipientId: string, rowId: string) => Promise<Result>;

function batched<Row extends object>(
  database: Database,
  { kind, visible }: FamilyScope,
  statement: Statement,
  ...moreValues: unknown[]
): RowOperation<Row> {
  const batcher = new QueryBatcher(LIMITS, (batch: { recipientId: string; rowId: string }[]) => {
    const recipients = batch.map((asked) => asked.recipientId);
    const ids = batch.map((asked) => asked.rowId);
    return database.query<Row>(statement, [kind, visible, recipients, ids, ...moreValues]);
  });
  return (recipientId, rowId) => batcher.ask({ recipientId, rowId });
}

/** Finds what one of a recipient's rows is about. */
export function createFindReference(database: Database, scope: FamilyScope): RowOperation<Reference> {
  return batched(database, scope, FIND_REFERENCE);
}

/** Marks a row as read or as unread. It also succeeds if the row is someone else's or does not exist. */
export function createSetRead(database: Database, scope: FamilyScope, isRead: boolean): RowOperation<void> {
  const setRead = batched<SetReadRow>(database, scope, SET_READ, isRead);
  return async (recipientId, rowId) => {
    let waited = 0;
    while ((await setRead(recipientId, rowId)).locked) {
      if (waited > LOCKED_RETRY_MS.total) throw new ApiError('overloaded');
      const delay = Math.min(waited + LOCKED_RETRY_MS.first, LOCKED_RETRY_MS.longest);
      await pause(delay);
      waited += delay;
    }
  };
}
