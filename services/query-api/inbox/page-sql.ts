import type { ListQuery } from '../../../shared/contract/http.js';
import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import type { Statement } from '../../../shared/database/database.js';
import type { Position } from './cursor.js';
import { NEWEST_FIRST, prepared, type Scope, SHARED_ROWS, SHOWN, sentTo, unseen, visible } from './scope.js';

/** One page as PostgreSQL gives it. `remaining` counts the matches after the cursor, and `items` is JSON text. */
export interface PageRow {
  large?: boolean;
  total: number;
  remaining: number;
  items: string | null;
  last_at: string;
  last_id: string;
}

/** Which page of which rows is wanted. */
export interface PageRequest {
  recipientId: string;
  filters: ListQuery;
  size: number;
  offset: number;
  after: Position | undefined;
}

const iso = (time: string, fraction: 'MS' | 'US'): string =>
  `to_char(${time} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.${fraction}"Z"')`;

/** SQL: the keys that match, newest first. Each category is in that order in its index, so they are merged, not sorted. */
function mergedKeys(scope: Scope, matches: string, wanted = (_category: string): string => 'true'): string {
  const branch = (category: string): string => `(
    SELECT created_at, id FROM tb_notification
    WHERE ${wanted(`'${category}'`)} AND category = '${category}' AND ${matches} ${NEWEST_FIRST})`;
  return `SELECT * FROM (${scope.categories.map(branch).join(' UNION ALL ')}) merged`;
}

/**
 * SQL: the page of these keys. Only its own rows are fetched from the table, and PostgreSQL encodes them. The constant
 * limit tells the planner that a page is cheap; guessing from a large inbox, it would JIT-compile every request.
 */
function page(keys: string, size: string, offset: string, needed: string): string {
  return `
    SELECT string_agg(item, ',') AS items,
      ${iso('min(created_at)', 'US')} AS last_at, (array_agg(id))[count(*)]::text AS last_id
    FROM (
      SELECT key.created_at, key.id, (
        SELECT row_to_json(item)::text FROM (
          SELECT id::text, category, type, severity, title, body, ref_type, ref_id, ref_key, is_read,
            ${iso('read_at', 'MS')} AS read_at, ${iso('created_at', 'MS')} AS created_at
          FROM tb_notification WHERE id = key.id) item) AS item
      FROM (${keys} ${NEWEST_FIRST} LIMIT ${size} OFFSET ${offset}) key
      WHERE ${needed} ${NEWEST_FIRST} LIMIT ${HTTP_LIMITS.maxPageSize}) items`;
}

/** The unfiltered first pages of many recipients, given as an array of ids and one of sizes. It skips large inboxes. */
export function firstPages(scope: Scope): Statement {
  const own = sentTo(scope, 'asked.recipient');
  return prepared(`
    SELECT tally.*, total AS remaining, page.*
    FROM unnest(${unseen(1, 'text[]')}, ${unseen(2, 'int[]')}) WITH ORDINALITY AS asked (recipient, size, position),
    LATERAL (
      SELECT count(*) = ${SHARED_ROWS} AS large, count(*) FILTER (WHERE ${visible(scope)} AND ${SHOWN})::int AS total
      FROM (
        SELECT category, expires_at FROM tb_notification WHERE ${own}
        ORDER BY category, created_at DESC LIMIT ${SHARED_ROWS}) own) tally,
    LATERAL (${page(mergedKeys(scope, `${own} AND ${SHOWN}`), 'asked.size', '0', 'NOT large AND total > 0')}) page
    ORDER BY position`);
}

/** Any one page, with its bound values. The text depends only on which filters are present. */
export function onePage(scope: Scope, request: PageRequest): [Statement, unknown[]] {
  const { category, type, severity, is_read } = request.filters;
  const values: unknown[] = [];
  const bind = (value: unknown, sqlType: string): string => unseen(values.push(value), sqlType);
  const conditions = [sentTo(scope, bind(request.recipientId, 'text')), SHOWN];
  if (type) conditions.push(`type = ${bind(type, 'text')}`);
  if (severity) conditions.push(`severity = ${bind(severity, 'text')}`);
  if (is_read !== undefined) conditions.push(is_read ? 'is_read' : 'NOT is_read');
  const matches = conditions.join(' AND ');
  const categories = category?.length ? bind(category, 'text[]') : undefined;
  const wanted = (name: string): string => (categories ? `${name} = ANY (${categories}::text[])` : 'true');
  const all = `tb_notification WHERE ${matches} AND ${visible(scope)} AND ${wanted('category')}`;
  const after = request.after
    ? `(created_at, id) < (${bind(request.after[0], 'timestamptz')}, ${bind(request.after[1], 'bigint')})`
    : undefined;
  const rest = after ? ` AND ${after}` : '';
  const keys =
    is_read === false ? `SELECT created_at, id FROM ${all}${rest}` : mergedKeys(scope, matches + rest, wanted);
  const offset = bind(request.offset, 'bigint');
  const text = `
    SELECT tally.*, page.*
    FROM (
      SELECT count(*)::int AS total, count(*)${after ? ` FILTER (WHERE ${after})` : ''}::int AS remaining FROM ${all}) tally,
    LATERAL (${page(keys, bind(request.size, 'int'), offset, `remaining > ${offset}`)}) page`;
  return [prepared(text), values];
}
