import { hash } from 'node:crypto';
import {
  CATEGORIES,
  type Category,
  CUSTOMER_CATEGORIES,
  type RecipientKind,
} from '../../../shared/contract/constants.js';
import type { Statement } from '../../../shared/database/database.js';

/** The rows that one family of routes can reach. Its values are constants, and are written into the SQL. */
export interface Scope {
  kind: RecipientKind;
  categories: readonly Category[];
}

/** The scope of each family. */
export const SCOPES = {
  admin: { kind: 'account', categories: CATEGORIES },
  customer: { kind: 'personal_customer', categories: CUSTOMER_CATEGORIES },
} as const satisfies Record<string, Scope>;

/** SQL: the row has not expired. */
export const SHOWN = '(expires_at IS NULL OR expires_at > now())';

/** SQL: the order of the list, and of the indexes. */
export const NEWEST_FIRST = 'ORDER BY created_at DESC, id DESC';

/** The most index entries that a shared statement reads for one recipient. Larger inboxes are read apart. */
export const SHARED_ROWS = 2000;

/** The largest id that a row can have. */
export const MAX_ID = 2n ** 63n - 1n;

/** SQL: the row was sent to this recipient. */
export function sentTo({ kind }: Scope, recipient: string): string {
  return `recipient_kind = '${kind}' AND recipient_id = ${recipient}`;
}

/** SQL: the family may see the row's category. */
export function visible({ categories }: Scope): string {
  return categories === CATEGORIES ? 'true' : `category IN ('${categories.join("', '")}')`;
}

/**
 * SQL: a bound value that the planner cannot see. It then keeps one plan for the statement, where it would otherwise
 * plan again for every small batch, at more than the cost of running it.
 */
export function unseen(position: number, type: string): string {
  return `(SELECT $${position}::${type})`;
}

/** A statement that each connection prepares once. */
export function prepared(text: string): Statement {
  return { name: `belfry_${hash('sha1', text)}`, text };
}
