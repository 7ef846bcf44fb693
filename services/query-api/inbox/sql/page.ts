// What the two statements of the list have in common.
import { COLUMNS, type Column } from '../../../../shared/contract/columns.js';
import type { FilterName } from '../../../../shared/contract/http-filters.js';
import { sql } from '../../../../shared/postgres/sql.js';
import { filterColumns } from '../filters.js';
import type { AsOf, SnapshotRow } from '../opaque-values.js';
import { eachRequest, withInput } from './scope.js';

/** What a request says beside its filters: which page it wants, and in which form. */
export interface PageRequest {
  threaded: boolean | undefined;
  since: AsOf | undefined;
  size: number;
  skip: number;
  after_at: string;
  after_id: string;
}

/** One page. If `large`, the other fields mean nothing. */
export interface PageRow extends SnapshotRow {
  large: boolean | null;
  total: number;
  unread: number;
  unread_count: number;
  arrived?: number;
  /** JSON objects, separated by commas. */
  items: string | null;
  has_more: boolean;
  last_at: string;
  last_id: string;
}

/** Begins a statement of the list. A null for `max_rows` means no limit. */
export const WITH_PAGE_INPUT = withInput(sql`
  $4::int AS max_rows, $5::json[] AS requests, belfry_origin() AS origin, pg_current_snapshot() AS snapshot,
  to_json(clock_timestamp() AT TIME ZONE 'UTC') AS taken_at`);

/** A row for each request, which is the record `asked`: these filters, the `others`, and the page's place. */
export function eachPageRequest(filters: readonly FilterName[], others: string): string {
  return sql`
    ${eachRequest({ requests: 'request' })},
    json_to_record(request) AS asked (
      ${filterColumns(filters)},
      ${others}, size int, skip bigint, after_at timestamptz, after_id bigint
    )`;
}

const ITEM_COLUMNS = Object.entries<Column>(COLUMNS).filter(([, { field }]) => field);

function toField([name, { sqlType }]: [string, Column]): string {
  if (sqlType === 'timestamptz')
    return `to_char(${name} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS ${name}`;
  return sqlType === 'bigint' ? `${name}::text` : name;
}

/** The fields of the item whose id is `keys.id`. */
export const ITEM = sql`
  SELECT
    ${ITEM_COLUMNS.map(toField).join(',\n')}
  FROM tb_notification WHERE id = keys.id`;

/** An item's JSON as text, without the optional fields that are null. In a string a quote is escaped, so none matches. */
export function itemText(json: string): string {
  const optional = ITEM_COLUMNS.filter(([, { field }]) => field?.safeParse(undefined).success);
  return optional.reduce((text, [name]) => `replace(${text}, ',"${name}":null', '')`, `${json}::text`);
}

/** A page's columns, from its `keys`. `item` selects an item's text, which query-api passes on unparsed. */
export function selectPage(item: string): string {
  return sql`
    SELECT string_agg((
        ${item}
      ), ',') FILTER (WHERE place <= size) AS items,
      count(*) > size AS has_more,
      to_json(min(created_at) FILTER (WHERE place = size) AT TIME ZONE 'UTC') AS last_at,
      min(id) FILTER (WHERE place = size) AS last_id`;
}
