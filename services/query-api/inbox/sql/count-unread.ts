import { HTTP_LIMITS } from '../../../../shared/contract/http-codes.js';
import type { FilterName } from '../../../../shared/contract/http-filters.js';
import type { Statement } from '../../../../shared/postgres/client/database.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { filterColumns, passes } from '../filters.js';
import { eachRequest, IN_INBOX, SHOWN, withFixedPlan, withInput } from './scope.js';

/** What unread rows can be counted by, with the key of the row `own`. */
const COUNT_KEYS = {
  category: 'own.category',
  tenant: 'own.tenant',
  type: 'own.type',
  // A target with both an id and a key counts under the one that was asked for. Imported rows may say "none" with ''.
  ref_id: sql`
    CASE WHEN asked.ref_id IS NULL THEN coalesce(nullif(own.ref_id, ''), nullif(own.ref_key, ''))
      WHEN own.ref_id = ANY (asked.ref_id) THEN own.ref_id ELSE own.ref_key END COLLATE "C"`,
};

/** One recipient's count. If `large`, it stopped early and means nothing. */
export interface CountRow {
  large: boolean | null;
  count: number;
}

/** One recipient's counts above 0, by key. If `large`, they stopped early and mean nothing. */
export interface CountsRow {
  large: boolean | null;
  counts: [key: string | null, count: number][] | null;
}

/** These columns of the recipient's unread rows, up to `max_rows` of them. A null for that means no limit. */
export function unreadRows(columns: string): string {
  return sql`
    SELECT ${columns}
    FROM tb_notification own WHERE ${IN_INBOX} AND NOT own.is_read
    -- The order of ix_notification_unread, so that no other plan is cheaper.
    ORDER BY created_at DESC LIMIT max_rows`;
}

/** Runs `tally` for each request. Without filters there is no JSON to send or to read. */
function countEach(filters: readonly FilterName[], tally: string): Statement {
  const hasFilters = filters.length > 0;
  const input = hasFilters ? '$5::int AS max_rows, $6::json[] AS requests' : '$5::int AS max_rows';
  const requests = hasFilters
    ? `${eachRequest({ requests: 'request' })},\njson_to_record(request) AS asked (${filterColumns(filters)})`
    : eachRequest();
  return withFixedPlan(sql`
    ${withInput(input)}
    SELECT tally.*
    FROM ${requests},
    LATERAL (
      ${tally}
    ) tally
    ORDER BY position`);
}

/** Counts each recipient's unread rows that pass the filters. If those are all `indexed`, it reads the index alone. */
export function countUnread(filters: readonly FilterName[] = []): Statement {
  const tally = sql`
    SELECT count(*) = max_rows AS large, count(*) FILTER (WHERE counted)::int AS count
    FROM (
      ${unreadRows(`${allOf(SHOWN, passes(filters))} AS counted`)}
    ) unread`;
  return countEach(filters, tally);
}

// The catalog bounds the categories, and the summary needs them all, in any order.
const ALL_COUNTS = 'json_agg(json_build_array(key, count)) FILTER (WHERE count > 0)';
const LARGEST_COUNTS = sql`
  to_json((array_agg(json_build_array(key, count) ORDER BY count DESC, key)
    FILTER (WHERE count > 0))[:${String(HTTP_LIMITS.groupedCounts)}])`;

/** Counts the same rows by a key. The index also holds the category and the tenant. */
export function countUnreadBy(key: keyof typeof COUNT_KEYS, filters: readonly FilterName[] = []): Statement {
  const tally = sql`
    SELECT sum(scanned) = max_rows AS large,
      ${key === 'category' ? ALL_COUNTS : LARGEST_COUNTS} AS counts
    FROM (
      SELECT key, count(*) AS scanned, count(*) FILTER (WHERE counted) AS count
      FROM (
        ${unreadRows(`${COUNT_KEYS[key]} AS key,\n  ${allOf(SHOWN, passes(filters))} AS counted`)}
      ) unread
      GROUP BY key
    ) by_key`;
  return countEach(filters, tally);
}
