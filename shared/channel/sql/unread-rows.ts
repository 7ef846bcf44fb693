import { unexpiredAt } from '../../audience/shown.js';
import { ITEM_FIELDS } from '../../contract/columns.js';
import type { RecipientKind } from '../../contract/constants.js';
import { prepared, type Queryable } from '../../postgres/client/database.js';
import { sql } from '../../postgres/sql.js';

/** The most rows that are read for one person at a time, and the most index entries that give one list of people. */
export const PAGE_SIZE = 1000;

/** A place in an inbox's order. The time is PostgreSQL's text, with its microseconds. */
export interface Cursor {
  created_at: string;
  id: string;
}

/** The unread rows that some kind of recipient is shown, written from `from` on and before the cursor. */
export interface UnreadScope {
  kind: RecipientKind;
  /** Null means every category. */
  categories: string[] | null;
  from: string;
  before: Cursor;
}

/** An item's columns, as they are stored. */
export interface UnreadRow extends Cursor, Record<string, unknown> {
  recipient_id: string;
}

// Each statement reads one range of ix_notification_unread. A plan for the values would take a recent span for a few
// rows, and might find them by reading the table, once for every page.
const onIndex = (text: string) => prepared(text, { fixedPlan: true });

// The sub-select hides the number. On a table without statistics, the planner would expect fewer rows than that, and
// sort all that remain.
const ONE_PAGE = `LIMIT (SELECT ${PAGE_SIZE})`;

// Without the span, so that the work is bounded however few rows are in it.
const NEXT_PEOPLE = onIndex(sql`
  SELECT DISTINCT recipient_id FROM (
    SELECT recipient_id FROM tb_notification WHERE recipient_kind = $1 AND recipient_id > $2 AND NOT is_read
    ORDER BY recipient_id ${ONE_PAGE}
  ) AS entry
  ORDER BY recipient_id`);

const OWN_ROWS = sql`
  FROM tb_notification own
  WHERE recipient_kind = $1 AND recipient_id = person AND NOT is_read
    AND created_at >= $3 AND (created_at, id) < ($4, $5)
    AND ${unexpiredAt('now()')} AND ($6::text[] IS NULL OR category = ANY ($6))`;

const NEWEST_ROWS = onIndex(sql`
  SELECT item.* FROM unnest($2::text[]) AS person, LATERAL (
    SELECT recipient_id, event_id, ${Object.keys(ITEM_FIELDS).join(', ')}
    ${OWN_ROWS}
    ORDER BY created_at DESC, id DESC ${ONE_PAGE}
  ) AS item
  ORDER BY recipient_id, created_at DESC, id DESC`);

const COUNT_ROWS = onIndex(`SELECT (SELECT count(*)::int ${OWN_ROWS}) AS count FROM unnest($2::text[]) AS person`);

function toValues({ kind, categories, from, before }: UnreadScope, people: string[]): unknown[] {
  return [kind, people, from, before.created_at, before.id, categories];
}

/** The next people who have any unread row, in order. All but the last have under `PAGE_SIZE` of them together. */
export async function nextPeople(database: Queryable, kind: RecipientKind, after: string): Promise<string[]> {
  const rows = await database.query<{ recipient_id: string }>(NEXT_PEOPLE, [kind, after]);
  return rows.map((row) => row.recipient_id);
}

/** A page of each person's rows in the scope, newest first. */
export function newestRows(database: Queryable, scope: UnreadScope, people: string[]): Promise<UnreadRow[]> {
  return database.query<UnreadRow>(NEWEST_ROWS, toValues(scope, people));
}

/** How many rows one person has in the scope. */
export async function countRows(database: Queryable, scope: UnreadScope, person: string): Promise<number> {
  const [row] = await database.query<{ count: number }>(COUNT_ROWS, toValues(scope, [person]));
  return row?.count ?? 0;
}
