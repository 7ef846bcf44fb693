import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { UnreadSummary } from '../../../shared/contract/http.js';
import type { Recipient } from './family-scope.js';
import type { InboxReader } from './inbox-reader.js';
import { type CategoryCountsRow, type CountRow, countUnread, countUnreadByCategory } from './sql/count-unread.js';

const LIMITS = { concurrency: 1, batchSize: 256 };

/** Counts a recipient's unread notifications. */
export function createUnreadCount(reader: InboxReader): (recipient: Recipient) => Promise<number> {
  const read = reader.batched<CountRow>(countUnread(), LIMITS);
  return async (recipient) => (await read(recipient)).count;
}

/** Counts them for each category of the catalog. `total` also counts the categories that the catalog has dropped. */
export function createUnreadSummary(
  reader: InboxReader,
  catalog: Catalog,
): (recipient: Recipient) => Promise<UnreadSummary> {
  const read = reader.batched<CategoryCountsRow>(countUnreadByCategory(), LIMITS);
  const zeros = Object.fromEntries([...catalog.categories.keys()].map((category) => [category, 0]));
  return async (recipient) => {
    const { counts } = await read(recipient);
    const summary: UnreadSummary = { total: 0, ...zeros };
    for (const [category, count] of Object.entries(counts ?? {})) {
      summary.total += count;
      if (catalog.categories.has(category)) summary[category] = count;
    }
    return summary;
  };
}
