import { unexpiredAt } from '../../../../shared/audience/shown.js';
import { showsInTenant } from '../../../../shared/contract/http-filters.js';
import { prepared, type Statement } from '../../../../shared/postgres/client/database.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';

// Whose rows a statement reaches. Every statement calls the row `own`, and has `kind`, `visible`, `recipient` and
// `held_to` at hand. A null for `visible` means every category, and a null for `held_to` every tenant.

/**
 * Makes each statement of an inbox. For a usual inbox, planning takes longer than running, so there is one plan. It
 * may have been made while the table was empty, and must not scan it.
 */
export function withFixedPlan(text: string): Statement {
  return prepared(text, { fixedPlan: true });
}

/** Gives those four to a statement that serves one request, in its FROM. */
export const ONE_RECIPIENT =
  '(SELECT $1::text AS kind, $2::text[] AS visible, $3::text AS recipient, $4::text AS held_to) input';

/** Begins a statement that serves a batch, with these columns after the recipients. Each is worked out once. */
export function withInput(columns: string): string {
  return sql`
    WITH input AS MATERIALIZED (
      SELECT $1::text AS kind, $2::text[] AS visible, $3::text[] AS recipients, $4::text[] AS tenants,
        ${columns}
    )`;
}

/** A row for each request of the batch, with its `recipient` and `position`. `arrays` names further arrays' items. */
export function eachRequest(arrays: Record<string, string> = {}): string {
  const all = { recipients: 'recipient', tenants: 'held_to', ...arrays };
  const [names, items] = [Object.keys(all).join(', '), Object.values(all).join(', ')];
  return `input CROSS JOIN unnest(${names}) WITH ORDINALITY AS batch (${items}, position)`;
}

/** The row is the recipient's. Both indexes begin with these columns. */
export const IN_INBOX = 'own.recipient_kind = kind AND own.recipient_id = recipient';

/** The token reaches a row of its recipient: the family sees its category, and it shows in the token's tenant. */
export const IN_REACH = allOf('(visible IS NULL OR own.category = ANY (visible))', `(${showsInTenant('held_to')})`);

/** A row of the inbox is listed, counted, and marked by read-all and archive-all. */
export const SHOWN = allOf(unexpiredAt('now()'), IN_REACH);

/**
 * These columns of the row with this id, if it meets the conditions. With a plain `id = ...`, a plan that is made for an
 * empty table reads the whole of another index that has the id. Only the primary key gives this order.
 */
export function rowById(columns: string, id: string, ...conditions: string[]): string {
  return sql`
    SELECT ${columns}
    FROM tb_notification own WHERE ${allOf(`own.id = ANY (ARRAY[${id}])`, conditions)}
    ORDER BY own.id`;
}

/**
 * The row is the recipient's, and the token reaches it. No index can serve IS NOT DISTINCT FROM, which keeps the plan on
 * the primary key however large the inbox is.
 */
export const IS_OWN_ROW = allOf(
  '(own.recipient_kind, own.recipient_id) IS NOT DISTINCT FROM (kind, recipient)',
  IN_REACH,
);
