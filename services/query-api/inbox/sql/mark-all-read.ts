import { filtersOf } from '../../../../shared/contract/http-filters.js';
import { prepared, type Statement } from '../../../../shared/postgres/client/database.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { filterColumns, passes } from '../filters.js';
import { IN_INBOX, IN_VISIBLE_CATEGORY, ONE_RECIPIENT, SHOWN } from './scope.js';

/** The filters that read-all takes. */
export const READ_ALL_FILTERS = filtersOf('readAll');

/** How many rows were marked, and the `read_at` that they all got, in UTC. */
export interface MarkAllReadRow {
  count: number;
  read_at: string;
}

// For a usual inbox, planning these statements takes longer than running them, so they are prepared.
const WITH_TURN = sql`
  WITH turn AS MATERIALIZED (
    -- Two such updates of one inbox could lock its rows in opposite orders, so they take turns, also across replicas.
    -- The clock is read after the lock, so no two get the same time, and undo can find the rows by it.
    SELECT clock_timestamp() AS marked_at FROM pg_advisory_xact_lock(hashtext('belfry.read-all.' || $1), hashtext($3))
  )`;

const HAS_TURN = sql`
  -- This is checked once, before any row is locked.
  AND EXISTS (SELECT FROM turn)`;

/** Each of the `records` is a JSON parameter with values for the filters, and a row must pass them all. */
function markAllRead(...records: string[]): Statement {
  const columns = filterColumns(READ_ALL_FILTERS);
  const passesAll = records.flatMap((record) => passes(READ_ALL_FILTERS, record));
  return prepared(sql`
    ${WITH_TURN}, marked AS (
      UPDATE tb_notification own SET is_read = true, read_at = (SELECT marked_at FROM turn)
      FROM ${ONE_RECIPIENT},
        ${records.map((record, i) => `json_to_record($${4 + i}) AS ${record} (\n  ${columns}\n)`).join(', ')}
      WHERE ${allOf(IN_INBOX, 'NOT own.is_read', SHOWN, passesAll)}
        ${HAS_TURN}
      RETURNING 1
    )
    SELECT (SELECT count(*)::int FROM marked), to_json(marked_at AT TIME ZONE 'UTC') AS read_at FROM turn`);
}

/** Marks as read a recipient's shown rows that pass the filters. */
export const MARK_ALL_READ = markAllRead('asked');

/** The same for a request that gives a filter two values, one in its query and one in its body. */
export const MARK_ALL_READ_BY_BOTH = markAllRead('asked', 'also_asked');

/**
 * Makes unread again the rows of a recipient that one read-all marked. A row that has been marked unread and read again
 * since then has another `read_at`, and stays read.
 */
export const UNDO_MARK_ALL_READ = prepared(sql`
  ${WITH_TURN}, changed AS (
    UPDATE tb_notification own SET is_read = false, read_at = NULL
    FROM ${ONE_RECIPIENT}
    WHERE ${IN_INBOX} AND ${IN_VISIBLE_CATEGORY}
      AND own.is_read AND own.read_at = $4
      ${HAS_TURN}
    RETURNING 1
  )
  SELECT count(*)::int FROM changed`);
