import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { UnreadSummary } from '../../../shared/contract/http.js';
import type { InboxReader } from './inbox-reader.js';
import { COUNT_UNREAD, type CountRow } from './sql/count-unread.js';
import { type CategoryCountsRow, COUNT_UNREAD_BY_CATEGORY } from './sql/count-unread-by-category.js';

const LIMITS = { concurrency: 1, batchSize: 256 };

/** Counts a recipient's unread notifications. */
export function createUnreadCount(reader: InboxReader): (recipientId: string) => Promise<number> {
  const read = reader.batched<CountRow>(COUNT_UNREAD, LIMITS);
  return async (recipientId) => (await read(recipientId)).count;
}

/** Counts them for each category of the catalog. `total` also counts the categories that the catalog has dropped. */
export function createUnreadSummary(
  reader: InboxReader,
  catalog: Catalog,
): (recipientId: string) => Promise<UnreadSummary> {
  const read = reader.batched<CategoryCountsRow>(COUNT_UNREAD_BY_CATEGORY, LIMITS);
  const zeros = Object.fromEntries([...catalog.categories.keys()].map((category) => [category, 0]));
  return async (recipientId) => {
    const { counts } = await read(recipientId);
    const summary: UnreadSummary = { total: 0, ...zeros };
    for (const [category, count] of Object.entries(counts ?? {})) {
      summary.total += count;
      if (catalog.categories.has(category)) summary[category] = count;
    }
    return summary;
  };
}
