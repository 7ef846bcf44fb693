import type { Database, Statement } from '../../../shared/postgres/client/database.js';
import { pause } from '../../../shared/runtime/time.js';
import { ApiError } from '../api-error.js';
import { type FamilyScope, type Recipient, scopeValues } from './family-scope.js';
import { QueryBatcher } from './query-batcher.js';
import { FIND_REFERENCE, MARK_ONE, type Mark, type MarkRow, type Reference } from './sql/single-row.js';

const LIMITS = { concurrency: 2, batchSize: 256 };
// A large read-all or withdrawal holds its rows for seconds.
const LOCKED_RETRY_MS = { first: 5, longest: 200, total: 30_000 };

/** Does something with one row of a recipient. The row's id is in decimal, and fits a `bigint`. */
export type RowOperation<Result> = (recipient: Recipient, rowId: string) => Promise<Result>;

function batched<Row extends object>(database: Database, scope: FamilyScope, statement: Statement): RowOperation<Row> {
  const batcher = new QueryBatcher(LIMITS, (batch: { recipient: Recipient; rowId: string }[]) =>
    database.query<Row>(statement, [...scopeValues(scope, batch), batch.map((asked) => asked.rowId)]),
  );
  return (recipient, rowId) => batcher.ask({ recipient, rowId });
}

/** Finds what one of a recipient's rows is about. */
export function createFindReference(database: Database, scope: FamilyScope): RowOperation<Reference> {
  return batched(database, scope, FIND_REFERENCE);
}

/** Marks one row. It also succeeds if the row is someone else's or does not exist. */
export function createMarkOne(database: Database, scope: FamilyScope, mark: Mark): RowOperation<void> {
  const markOne = batched<MarkRow>(database, scope, MARK_ONE[mark]);
  return async (recipient, rowId) => {
    let waited = 0;
    while ((await markOne(recipient, rowId)).locked) {
      if (waited > LOCKED_RETRY_MS.total) throw new ApiError('overloaded');
      const delay = Math.min(waited + LOCKED_RETRY_MS.first, LOCKED_RETRY_MS.longest);
      await pause(delay);
      waited += delay;
    }
  };
}
