// Which of a person's rows are shown, for query-api and for a channel.
import type { Catalog } from '../catalog/catalog.js';
import type { RecipientKind } from '../contract/constants.js';

/** SQL: the row `own` had not expired at this time. A withdrawal ends `expires_at`, so this hides withdrawn rows too. */
export function unexpiredAt(time: string): string {
  return `(own.expires_at IS NULL OR own.expires_at > ${time})`;
}

/** The categories that a kind of recipient sees. Null means all, also those that the catalog has dropped. */
export function categoriesSeenBy(kind: RecipientKind, catalog: Catalog): string[] | null {
  if (kind === 'account') return null;
  return [...catalog.categories].filter(([, category]) => category.customers).map(([name]) => name);
}
