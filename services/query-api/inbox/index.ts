import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { ListQuery, UnreadSummary } from '../../../shared/contract/http.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import type { FamilyScope, Recipient } from './family-scope.js';
import { InboxReader } from './inbox-reader.js';
import { createList } from './list-page.js';
import { createMarkAllRead, type MarkAllRead } from './mark-all-read.js';
import { createPreferences, type PreferenceQueries } from './preferences.js';
import { createFindReference, createSetRead, type RowOperation } from './single-row.js';
import type { Reference } from './sql/single-row.js';
import { createUnreadCount, createUnreadSummary } from './unread-counts.js';

export type { Reference };

/** All that one family's routes ask of the database. Every statement is scoped to the recipient. */
export interface InboxQueries extends MarkAllRead, PreferenceQueries {
  unreadCount(recipient: Recipient): Promise<number>;
  unreadSummary(recipient: Recipient): Promise<UnreadSummary>;
  /** The JSON text of a `NotificationPage`. */
  list(recipient: Recipient, query: ListQuery): Promise<string>;
  markRead: RowOperation<void>;
  markUnread: RowOperation<void>;
  reference: RowOperation<Reference>;
}

/** Makes the queries of one family, for a database with a pool of `poolSize` connections. */
export function createInboxQueries(
  database: Database,
  scope: FamilyScope,
  catalog: Catalog,
  poolSize: number,
): InboxQueries {
  // Large inboxes and read-alls each get a quarter of the pool, which leaves connections free for the batches.
  const slowStatements = Math.ceil(poolSize / 4);
  const reader = new InboxReader(database, scope, slowStatements);
  return {
    unreadCount: createUnreadCount(reader),
    unreadSummary: createUnreadSummary(reader, catalog),
    list: createList(reader),
    markRead: createSetRead(database, scope, true),
    markUnread: createSetRead(database, scope, false),
    reference: createFindReference(database, scope),
    ...createMarkAllRead(database, scope, slowStatements),
    ...createPreferences(database, scope, catalog),
  };
}
