import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { Family, RecipientKind } from '../../../shared/contract/constants.js';

/** The rows that one family of routes can reach. */
export interface FamilyScope {
  kind: RecipientKind;
  /** The categories that it sees. Null means all, also those that the catalog has dropped. */
  visible: string[] | null;
}

/** The scope of a family under this catalog. */
export function scopeOf(family: Family, catalog: Catalog): FamilyScope {
  if (family === 'admin') return { kind: 'account', visible: null };
  const forCustomers = [...catalog.categories].filter(([, category]) => category.customers);
  return { kind: 'personal_customer', visible: forCustomers.map(([name]) => name) };
}

/** The values that every one of the filters allows, or null if there is no filter. An empty filter allows nothing. */
export function allowedByAll(filters: (readonly string[] | null | undefined)[]): string[] | null {
  const [first, ...others] = filters.filter((filter) => filter !== null && filter !== undefined);
  return first?.filter((value) => others.every((other) => other.includes(value))) ?? null;
}

/** The categories that the family sees and that every request's `category` names, or null for all. */
export function wantedCategories(scope: FamilyScope, requests: readonly { category?: string[] }[]): string[] | null {
  return allowedByAll([scope.visible, ...requests.map(({ category }) => (category?.length ? category : null))]);
}
