import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { Family, RecipientKind } from '../../../shared/contract/constants.js';

/** Whose inbox a request reaches, as its token says. */
export interface Recipient {
  kind: RecipientKind;
  id: string;
}

/** The kind of recipient that each family serves. */
export const KIND_OF_FAMILY: Record<Family, RecipientKind> = { admin: 'account', customer: 'personal_customer' };

/** The rows that one family of routes can reach. */
export interface FamilyScope {
  kind: RecipientKind;
  /** The categories that it sees. Null means all, also those that the catalog has dropped. */
  visible: string[] | null;
}

/** The scope of a family under this catalog. */
export function scopeOf(family: Family, catalog: Catalog): FamilyScope {
  const kind = KIND_OF_FAMILY[family];
  if (family === 'admin') return { kind, visible: null };
  const forCustomers = [...catalog.categories].filter(([, category]) => category.customers);
  return { kind, visible: forCustomers.map(([name]) => name) };
}

/** Whether the family sees a category. `IN_VISIBLE_CATEGORY` asks the same of a row. */
export function isVisible({ visible }: FamilyScope, category: string): boolean {
  return visible === null || visible.includes(category);
}
