import type { Catalog } from '../../shared/catalog/catalog.js';

const TEN_YEARS = 3653;
// Longer than anything is stored, and still within PostgreSQL's range of times.
const FOR_EVER = 1_000_000;

/** How many days after it was written a notification is deleted. */
export interface Retention {
  categories: { name: string; daysIfExpired: number; daysIfShown: number }[];
  /** For a category that neither the catalog nor any writer has known. */
  daysIfUnknown: number;
}

/** A row of `tb_category_retention`. */
interface RecordedRetention {
  category: string;
  kept_days: number;
  kept_while_shown: boolean;
}

/**
 * Takes for each category the longer of what this janitor's catalog says and what the writers recorded. So a janitor
 * with the wrong catalog deletes nothing early, and a category that the catalog has dropped keeps its retention.
 */
export function combineRetention(catalog: Catalog, recorded: readonly RecordedRetention[]): Retention {
  const rules = [
    ...[...catalog.categories].map(([name, { keptDays, keptWhileShown }]) => ({ name, keptDays, keptWhileShown })),
    ...recorded.map((row) => ({ name: row.category, keptDays: row.kept_days, keptWhileShown: row.kept_while_shown })),
  ];
  const longestOf = (days: number[]): number => Math.min(Math.max(...days), FOR_EVER);
  const daysIfUnknown = longestOf([TEN_YEARS, ...rules.map((rule) => rule.keptDays)]);

  const categories = [...new Set(rules.map((rule) => rule.name))].map((name) => {
    const ownRules = rules.filter((rule) => rule.name === name);
    const daysIfExpired = longestOf(ownRules.map((rule) => rule.keptDays));
    if (!ownRules.some((rule) => rule.keptWhileShown)) return { name, daysIfExpired, daysIfShown: daysIfExpired };
    // A row without expires_at is always shown, and in a dropped category it must not stay for ever.
    return { name, daysIfExpired, daysIfShown: catalog.categories.has(name) ? FOR_EVER : daysIfUnknown };
  });
  return { categories, daysIfUnknown };
}
