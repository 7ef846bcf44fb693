import type { Catalog } from '../../shared/catalog/catalog.js';
import type { Database } from '../../shared/postgres/client/database.js';
import { CategoryRetention } from '../../shared/postgres/entities/index.js';

/**
 * Tells the janitor, which may have another catalog, how long each category is kept. A writer without a `CATALOG` may
 * have been started so by mistake, and therefore shortens nothing.
 */
export function recordCategories(database: Database, catalog: Catalog, mayShorten: boolean): Promise<void> {
  return database.transaction(async (em) => {
    const recorded = mayShorten ? [] : await em.find(CategoryRetention, [...catalog.categories.keys()]);
    const rows = Array.from(catalog.categories, ([category, { keptDays, keptWhileShown = false }]) => {
      const before = recorded.find((row) => row.category === category);
      return {
        category,
        kept_days: Math.max(keptDays, before?.kept_days ?? 0),
        kept_while_shown: keptWhileShown || (before?.kept_while_shown ?? false),
      };
    });
    await em.upsertMany(CategoryRetention, rows);
  });
}
