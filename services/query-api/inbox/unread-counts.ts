import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { CountsQuery, KeyCount, UnreadSummary } from '../../../shared/contract/http.js';
import {
  FILTER_NAMES,
  type FilterName,
  type FilterValues,
  INDEXED_FILTERS,
} from '../../../shared/contract/http-filters.js';
import type { Statement } from '../../../shared/postgres/client/database.js';
import { ApiError } from '../api-error.js';
import type { Recipient } from './family-scope.js';
import { checkTargets, filterValues, needsOnly } from './filters.js';
import type { InboxReader } from './inbox-reader.js';
import { type CountRow, type CountsRow, countUnread, countUnreadBy } from './sql/count-unread.js';

const LIMITS = { concurrency: 1, batchSize: 256 };
// A count that reads the table costs as much as a page.
const TABLE_LIMITS = { concurrency: 2, batchSize: 32 };

/** The counts of a recipient's unread notifications that pass some filters. */
export interface UnreadCounts {
  unreadCount(recipient: Recipient, filters?: FilterValues): Promise<number>;
  /** For each category of the catalog. `total` also counts the categories that the catalog has dropped. */
  unreadSummary(recipient: Recipient, filters?: FilterValues): Promise<UnreadSummary>;
  /** The largest counts by a key, largest first. */
  unreadCounts(recipient: Recipient, query: CountsQuery): Promise<KeyCount[]>;
}

/** Counts with the cheapest of three statements: one for no filters, one for the `indexed` ones, and one for all. */
function counter<Row extends { large: boolean | null }>(
  reader: InboxReader,
  statementFor: (filters: readonly FilterName[]) => Statement,
): (recipient: Recipient, filters?: FilterValues) => Promise<Row> {
  const readAll = reader.batched<Row>(statementFor([]), LIMITS);
  const readByIndex = reader.batched<Row>(statementFor(INDEXED_FILTERS), LIMITS);
  const readByRows = reader.batched<Row>(statementFor(FILTER_NAMES), TABLE_LIMITS);
  return (recipient, filters) => {
    if (!filters) return readAll(recipient);
    checkTargets(filters);
    const values = filterValues(filters, recipient);
    if (needsOnly([], values)) return readAll(recipient);
    return (needsOnly(INDEXED_FILTERS, values) ? readByIndex : readByRows)(recipient, JSON.stringify(values));
  };
}

/** A switcher shows the person's number in every tenant, but nothing that tells what another tenant's rows say. */
function acrossTenants(recipient: Recipient, { q, ref_type, ref_id, thread }: FilterValues): Recipient {
  if (recipient.heldTo !== undefined && (q || ref_type || ref_id?.length)) {
    throw new ApiError('invalid_parameter', { message: 'by=tenant takes no q, ref_type or ref_id.' });
  }
  // A thread is in one tenant, and its key tells what it is about.
  return thread ? recipient : { ...recipient, heldTo: undefined };
}

/** Makes the counts of one family. */
export function createUnreadCounts(reader: InboxReader, catalog: Catalog): UnreadCounts {
  const counterBy = (key: Parameters<typeof countUnreadBy>[0]) =>
    counter<CountsRow>(reader, (filters) => countUnreadBy(key, filters));
  const countAll = counter<CountRow>(reader, countUnread);
  const countByCategory = counterBy('category');
  const countBy = { tenant: counterBy('tenant'), ref_id: counterBy('ref_id'), type: counterBy('type') };
  const zeros = Object.fromEntries([...catalog.categories.keys()].map((category) => [category, 0]));

  return {
    unreadCount: async (recipient, filters) => (await countAll(recipient, filters)).count,
    async unreadSummary(recipient, filters) {
      const { counts } = await countByCategory(recipient, filters);
      const summary: UnreadSummary = { total: 0, ...zeros };
      for (const [category, count] of counts ?? []) {
        summary.total += count;
        if (category && catalog.categories.has(category)) summary[category] = count;
      }
      return summary;
    },
    async unreadCounts(recipient, query) {
      if (query.by === 'ref_id' && !query.ref_type)
        throw new ApiError('invalid_parameter', { message: 'by=ref_id needs ref_type.' });
      const { counts } = await countBy[query.by](
        query.by === 'tenant' ? acrossTenants(recipient, query) : recipient,
        query,
      );
      return (counts ?? []).map(([key, count]) => ({ key, count }));
    },
  };
}
