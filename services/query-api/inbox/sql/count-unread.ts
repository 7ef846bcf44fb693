import type { FilterName } from '../../../../shared/contract/http-filters.js';
import { prepared, type Statement } from '../../../../shared/postgres/client/database.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { filterColumns, passes } from '../filters.js';
import { eachRequest, IN_INBOX, IN_VISIBLE_CATEGORY, SHOWN, UNEXPIRED, withInput } from './scope.js';

/** One recipient's count. If `large`, it stopped early and means nothing. */
export interface CountRow {
  large: boolean | null;
  count: number;
}

/** One recipient's counts, for the categories that have unread rows. If `large`, they stopped early and mean nothing. */
export interface CategoryCountsRow {
  large: boolean | null;
  counts: Record<string, number> | null;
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
  const input = hasFilters ? '$4::int AS max_rows, $5::json[] AS requests' : '$4::int AS max_rows';
  const requests = hasFilters
    ? `${eachRequest({ requests: 'request' })},\njson_to_record(request) AS asked (${filterColumns(filters)})`
    : eachRequest();
  return prepared(sql`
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

/** Counts the same rows by category. */
export function countUnreadByCategory(filters: readonly FilterName[] = []): Statement {
  const tally = sql`
    SELECT sum(scanned) = max_rows AS large,
      json_object_agg(own.category, counted) FILTER (WHERE ${IN_VISIBLE_CATEGORY}) AS counts
    FROM (
      SELECT category, count(*) AS scanned, count(*) FILTER (WHERE counted) AS counted
      FROM (
        ${unreadRows(`own.category, ${allOf(UNEXPIRED, passes(filters))} AS counted`)}
      ) unread
      GROUP BY category
    ) own`;
  return countEach(filters, tally);
}
