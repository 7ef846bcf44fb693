import type { ListQuery } from '../../../shared/contract/http.js';
import type { Statement } from '../../../shared/database/database.js';
import type { Position } from './cursor.js';
import { NEWEST_FIRST, prepared, type Scope, SHARED_ROWS, SHOWN, sentTo, unseen, visible } from './scope.js';

/** Which page of which rows is wanted. */
export interface PageRequest {
  recipientId: string;
  filters: ListQuery;
  size: number;
  offset: number;
  after: Position | undefined;
}

/** One page as PostgreSQL gives it. `remaining` counts the matches after the cursor, and `items` is JSON text. */
export interface PageRow {
  /** The inbox was too large for a shared statement, and the other fields mean nothing. */
  large: boolean;
  total: number;
  remaining: number;
  items: string | null;
  last_at: string;
  last_id: string;
}

/** The columns of `asked`, which has a row for each request. */
const ASKED: Record<string, [type: string, value: (request: PageRequest) => unknown]> = {
  recipient: ['text', (request) => request.recipientId],
  size: ['int', (request) => request.size],
  skip: ['bigint', (request) => request.offset],
  // As one text, since arrays cannot be ragged. No category's name is part of another's.
  categories: ['text', (request) => [...new Set(request.filters.category)].join()],
  of_type: ['text', (request) => request.filters.type],
  of_severity: ['text', (request) => request.filters.severity],
  after_at: ['timestamptz', (request) => request.after?.[0]],
  after_id: ['bigint', (request) => request.after?.[1]],
};

const iso = (time: string, fraction: 'MS' | 'US'): string =>
  `to_char(${time} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.${fraction}"Z"')`;

/** SQL: the page of these keys. Only its own rows are fetched from the table, and PostgreSQL encodes them. */
const pageOf = (keys: string): string => `
  SELECT string_agg(item, ',') AS items,
    ${iso('min(created_at)', 'US')} AS last_at, (array_agg(id))[count(*)]::text AS last_id
  FROM (
    SELECT key.created_at, key.id, (
      SELECT row_to_json(item)::text FROM (
        SELECT id::text, category, type, severity, title, body, ref_type, ref_id, ref_key, is_read,
          ${iso('read_at', 'MS')} AS read_at, ${iso('created_at', 'MS')} AS created_at
        FROM tb_notification WHERE id = key.id) item) AS item
    FROM (${keys} ${NEWEST_FIRST} LIMIT asked.size OFFSET asked.skip) key
    WHERE NOT tally.large AND tally.remaining > asked.skip ${NEWEST_FIRST}) items`;

/** What decides the text of a request's statements: which filters it has, and not their values. */
export function shapeOf({ filters, after }: PageRequest): string {
  return `${!filters.category?.length} ${!filters.type} ${!filters.severity} ${filters.is_read} ${!after}`;
}

/** The bound values with which a statement answers these requests. */
export function pageValues(requests: PageRequest[]): unknown[] {
  return Object.values(ASKED).map(([, value]) => requests.map(value));
}

/** The statements for requests of this one's shape. `shared` skips large inboxes, and `whole` reads any. */
export function pageStatements(scope: Scope, { filters, after }: PageRequest): Record<'shared' | 'whole', Statement> {
  const all = (...conditions: unknown[]): string => conditions.filter(Boolean).join(' AND ') || 'true';
  const unread = filters.is_read === false;
  const own = all(sentTo(scope, 'asked.recipient'), unread && 'NOT is_read');
  const passes = all(
    SHOWN,
    filters.type && 'type = asked.of_type',
    filters.severity && 'severity = asked.of_severity',
    filters.is_read && 'is_read',
  );
  const wanted = (category: string): string =>
    all(filters.category?.length && `strpos(asked.categories, ${category}) > 0`);
  const matches = all(passes, visible(scope), wanted('category'));
  const rest = all(after && '(created_at, id) < (asked.after_at, asked.after_id)');

  // Each category is newest first in its index, so their keys are merged and never sorted.
  const keysWhere = (condition: string): string =>
    `SELECT created_at, id FROM tb_notification WHERE ${all(own, condition, rest)}`;
  const branches = scope.categories.map(
    (name) => `(${keysWhere(all(wanted(`'${name}'`), `category = '${name}'`, passes))} ${NEWEST_FIRST})`,
  );
  const keys = unread ? keysWhere(matches) : `SELECT * FROM (${branches.join(' UNION ALL ')}) merged`;

  const arrays = Object.values(ASKED).map(([type], i) => unseen(i + 1, `${type}[]`));
  const statement = (large: string, counted: string, rows: string): Statement =>
    prepared(`
      SELECT tally.*, page.*
      FROM unnest(${arrays.join(', ')}) WITH ORDINALITY AS asked (${Object.keys(ASKED).join(', ')}, position),
      LATERAL (
        SELECT ${large} AS large, count(*) FILTER (WHERE ${counted})::int AS total,
          count(*) FILTER (WHERE ${counted}${after ? ` AND ${rest}` : ''})::int AS remaining
        FROM ${rows}) tally,
      LATERAL (${pageOf(keys)}) page
      ORDER BY position`);
  const indexOrder = unread ? NEWEST_FIRST : 'ORDER BY category, created_at DESC';
  const capped = `(SELECT * FROM tb_notification WHERE ${own} ${indexOrder} LIMIT ${SHARED_ROWS}) own`;
  return {
    shared: statement(`count(*) = ${SHARED_ROWS}`, matches, capped),
    whole: statement('false', 'true', `tb_notification WHERE ${own} AND ${matches}`),
  };
}
