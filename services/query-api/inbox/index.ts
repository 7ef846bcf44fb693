import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { ListQuery } from '../../../shared/contract/http.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import type { FamilyScope, Recipient } from './family-scope.js';
import { InboxReader } from './inbox-reader.js';
import { createList } from './list-page.js';
import { createMarkAll, type MarkAll } from './mark-all.js';
import { createPreferences, type PreferenceQueries } from './preferences.js';
import { createFindReference, createMarkOne, type RowOperation } from './single-row.js';
import type { Mark, Reference } from './sql/single-row.js';
import { createUnreadCounts, type UnreadCounts } from './unread-counts.js';

/** All that one family's routes ask of the database. Every statement is scoped to the recipient. */
export interface InboxQueries extends UnreadCounts, MarkAll, PreferenceQueries {
  /** The JSON text of a `NotificationPage`. */
  list(recipient: Recipient, query: ListQuery): Promise<string>;
  /** Makes the operation that gives one row this mark. */
  markOne(mark: Mark): RowOperation<void>;
  reference: RowOperation<Reference>;
}

/** Makes the queries of one family, for a database with a pool of `poolSize` connections. */
export function createInboxQueries(
  database: Database,
  scope: FamilyScope,
  catalog: Catalog,
  poolSize: number,
): InboxQueries {
  // Each queue of slow statements gets a quarter of the pool, which leaves connections free for the batches.
  const slowStatements = Math.ceil(poolSize / 4);
  const reader = new InboxReader(database, scope, slowStatements);
  return {
    ...createUnreadCounts(reader, catalog),
    list: createList(reader),
    markOne: (mark) => createMarkOne(database, scope, mark),
    reference: createFindReference(database, scope),
    ...createMarkAll(database, scope, slowStatements),
    ...createPreferences(database, scope, catalog),
  };
}
