import { unexpiredAt } from '../../../../shared/audience/shown.js';
import { SEVERITIES } from '../../../../shared/contract/constants.js';
import { FILTER_NAMES, type FilterName, INDEXED_FILTERS } from '../../../../shared/contract/http-filters.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { passes } from '../filters.js';
import {
  eachPageRequest,
  forEachReading,
  GROUP_COUNTS,
  inboxRows,
  PAGE_COUNTS,
  type Reading,
  selectPage,
  WITH_PAGE_INPUT,
} from './page.js';
import { IN_REACH, SHOWN } from './scope.js';

const SEVERITY_RANK = `CASE severity ${SEVERITIES.map((name, i) => `WHEN '${name}' THEN ${i + 1}`).join(' ')} END`;

const THREAD_FIELD = sql`
  CASE WHEN keys.thread IS NOT NULL
    THEN format(',"thread":{"key":"%s","count":%s,"unread":%s}', to_hex(keys.thread), keys.count, keys.unread)
    WHEN threaded THEN ',"thread":null' END`;

// A thread's item has the highest severity of its unread rows, if it has any.
const ITEM_VALUES = { severity: `coalesce(('{${SEVERITIES}}'::text[])[keys.rank], severity)` };

/** Gathers the keys of a group's rows that have this flag. Arrays are cheaper to read again than rows. */
function gatherKeys(flag: string): string {
  return sql`
    max(created_at) FILTER (WHERE ${flag}) AS ${flag}_at,
    array_agg(created_at) FILTER (WHERE ${flag}) AS ${flag}_times, array_agg(id) FILTER (WHERE ${flag}) AS ${flag}_ids`;
}

/** The id of the newest of those rows. */
function newestId(flag: string): string {
  return `(SELECT max(${flag}_ids[i]) FROM unnest(array_positions(${flag}_times, ${flag}_at)) i)`;
}

/** The parts of the statement that compare a row with an earlier snapshot. Each list begins with its comma. */
interface History {
  ofRow: string;
  ofThread: string;
  ofPage: string;
  /** Where a thread stands in the list. */
  place: string;
}

const NO_HISTORY: History = { ofRow: '', ofThread: '', ofPage: '', place: 'listed_at AS created_at, item_id AS id' };

const passesAllBut = (...names: FilterName[]): string[] => passes(FILTER_NAMES.filter((name) => !names.includes(name)));

// What has arrived is counted whatever as_of says.
const HAS_ARRIVED = allOf('NOT belfry_committed_by(since, created_xid, created_at)', SHOWN, passesAllBut('as_of'));

const THEN = '(first_page).taken_at';
const WAS_READ = `own.is_read AND (own.read_at > ${THEN}) IS NOT TRUE OR (own.last_read @> ${THEN}) IS TRUE`;
const WAS_ARCHIVED = `(own.archived_at <= ${THEN} OR own.last_archived @> ${THEN}) IS TRUE`;

/** The row was listed in its thread when the first page was read. */
const WAS_LISTED = allOf(
  `${THEN} IS NOT NULL AND thread IS NOT NULL`,
  'belfry_committed_by(first_page, created_xid, created_at)',
  `(asked.is_read IS NULL OR asked.is_read = (${WAS_READ}))`,
  `(asked.archived IS TRUE) = (${WAS_ARCHIVED})`,
  unexpiredAt(THEN),
  IN_REACH,
  passesAllBut('is_read', 'archived'),
);

const HISTORY: History = {
  ofRow: `,\n  ${HAS_ARRIVED} AS arrived,\n  ${WAS_LISTED} AS was_listed`,
  ofThread: `,\ncount(*) FILTER (WHERE arrived) AS arrived, ${gatherKeys('was_listed')}`,
  ofPage: ', coalesce(sum(arrived), 0)::int AS arrived',
  place: sql`
    -- On later pages it keeps the place that it had on the first.
    CASE WHEN first_page IS NULL THEN listed_at ELSE was_listed_at END AS created_at,
    CASE WHEN first_page IS NULL THEN item_id ELSE ${newestId('was_listed')} END AS id`,
};

/** It reads each of the recipient's rows once, and groups them by thread. Each request gives a `PageRow`. */
function listByRows(reading: Reading, filters: readonly FilterName[], history: History): string {
  const columns = `created_at, id, is_read, severity, CASE WHEN threaded THEN thread END AS thread${history.ofRow}`;
  return sql`
    ${WITH_PAGE_INPUT}
    SELECT origin, snapshot, taken_at, answer.*
    FROM ${eachPageRequest(filters)},
    LATERAL (
      WITH threads AS MATERIALIZED (
        -- The rows that stand alone are one group too.
        SELECT thread, ${GROUP_COUNTS},
          max(${SEVERITY_RANK})
            FILTER (WHERE listed AND NOT is_read AND thread IS NOT NULL) AS rank,
          ${gatherKeys('listed')}${history.ofThread}
        FROM (
          ${inboxRows(reading, filters, columns)}
        ) own
        GROUP BY thread
      ), keys AS (
        SELECT *, row_number() OVER () AS place FROM (
          SELECT * FROM (
            -- A thread's newest row stands for it.
            SELECT
              ${history.place},
              item_id, thread, cardinality(listed_ids) AS count, unread, rank
            FROM threads, LATERAL (SELECT ${newestId('listed')} AS item_id OFFSET 0) newest
            WHERE thread IS NOT NULL AND listed_at IS NOT NULL
            UNION ALL
            SELECT unnest(listed_times), unnest(listed_ids), unnest(listed_ids), NULL, NULL, NULL, NULL
            FROM threads WHERE thread IS NULL
          ) candidates
          WHERE (created_at, id) < (after_at, after_id)
          -- One key more than the page holds tells whether another page follows.
          ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
        ) ordered
      )
      SELECT tally.*, page.*
      FROM (
        SELECT ${PAGE_COUNTS}${history.ofPage},
          coalesce(sum(CASE WHEN thread IS NULL THEN cardinality(listed_ids) WHEN listed_at IS NOT NULL THEN 1 END), 0)::int
            AS total
        FROM threads
      ) tally, (
        ${selectPage('keys.item_id', ITEM_VALUES, [THREAD_FIELD])}
        FROM keys
      ) page
    ) answer
    ORDER BY position`;
}

/** The first page of threads, for filters that are all `indexed`. Only the page's own rows are read from the table. */
export const LIST_THREADS = forEachReading((reading) => listByRows(reading, INDEXED_FILTERS, NO_HISTORY));

/** A page with any filters, plain or threaded, from the table. */
export const LIST_BY_ROWS = forEachReading((reading) => listByRows(reading, FILTER_NAMES, HISTORY));
