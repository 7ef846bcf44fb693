import { categoriesSeenBy } from '../../../shared/audience/shown.js';
import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { Entry } from '../../../shared/catalog/entry.js';
import type { Family, RecipientKind } from '../../../shared/contract/constants.js';

/** Whose inbox a request reaches, as its token says. */
export interface Recipient {
  kind: RecipientKind;
  id: string;
  /**
   * The tenant that its token is held to, or `NO_TENANT` if the token lacks the claim. Undefined if the family has no
   * tenant claim, and so reaches every tenant.
   */
  heldTo: string | undefined;
}

/** No tenant has this id, so it reaches only the rows without a tenant. */
export const NO_TENANT = '';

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
  return { kind, visible: categoriesSeenBy(kind, catalog) };
}

/** Whether the family sees a category. `IN_REACH` asks the same of a row. */
export function isVisible({ visible }: FamilyScope, category: string): boolean {
  return visible === null || visible.includes(category);
}

/** The types that a family is offered: those that are listed for it, in the categories that it sees. */
export function entriesFor(scope: FamilyScope, catalog: Catalog): [type: string, entry: Entry][] {
  const family = scope.kind === 'account' ? 'accounts' : 'customers';
  return [...catalog.entries].filter(
    ([, { category, listedFor = family }]) => listedFor === family && isVisible(scope, category),
  );
}

/** The first parameters of a statement that serves a batch, as `withInput` reads them. */
export function scopeValues({ kind, visible }: FamilyScope, batch: { recipient: Recipient }[]): unknown[] {
  const hasTenants = batch.some(({ recipient }) => recipient.heldTo !== undefined);
  const tenants = hasTenants ? batch.map(({ recipient }) => recipient.heldTo) : null;
  return [kind, visible, batch.map(({ recipient }) => recipient.id), tenants];
}
