import { SEVERITIES } from '../../../../shared/contract/constants.js';
import { FILTER_NAMES, type FilterName, INDEXED_FILTERS } from '../../../../shared/contract/http-filters.js';
import { prepared, type Statement } from '../../../../shared/postgres/client/database.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { passes } from '../filters.js';
import { eachPageRequest, FOR_BADGE, selectPage, WITH_PAGE_INPUT } from './page.js';
import { IN_INBOX, IN_REACH, SHOWN, unexpiredAt } from './scope.js';

const SEVERITY_RANK = `CASE severity ${SEVERITIES.map((name, i) => `WHEN '${name}' THEN ${i + 1}`).join(' ')} END`;

const THREAD_FIELD = sql`
  CASE WHEN keys.thread IS NOT NULL
    THEN format(',"thread":{"key":"%s","count":%s,"unread":%s}', to_hex(keys.thread), keys.count, keys.unread)
    WHEN threaded THEN ',"thread":null' END`;

// A thread's item has the highest severity of its unread rows, if it has any.
const PAGE = selectPage('keys.item_id', { severity: `coalesce(('{${SEVERITIES}}'::text[])[keys.rank], severity)` }, [
  THREAD_FIELD,
]);

/** The highest of the `ids` that have this time. */
function idAt(time: string, times: string, ids: string): string {
  return `(SELECT max(${ids}[i]) FROM unnest(array_positions(${times}, ${time})) i)`;
}

/** The conditions on the row `own` that need an earlier snapshot, and so the table. */
interface History {
  /** It passes the filters, and was committed after `since`. */
  arrived: string;
  /** It was in its thread when the first page was read. */
  wasListed: string;
}

/** It reads each of the recipient's rows once, and groups them by thread. Each request gives a `PageRow`. */
function listByRows(filters: readonly FilterName[], history: History): Statement {
  const columns = sql`
    created_at, id, is_read, severity, CASE WHEN threaded THEN thread END AS thread,
      ${allOf(SHOWN, passes(filters))} AS listed,
      ${allOf('NOT is_read', FOR_BADGE)} AS on_badge,
      ${history.arrived} AS arrived,
      ${history.wasListed} AS was_listed`;
  return prepared(sql`
    ${WITH_PAGE_INPUT}
    SELECT origin, snapshot, taken_at, answer.*
    FROM ${eachPageRequest(filters)},
    LATERAL (SELECT asked.is_read IS FALSE AND first_page IS NULL AS only_unread) needs,
    LATERAL (
      WITH threads AS MATERIALIZED (
        -- The rows that stand alone are one group too. The keys go into arrays, which are cheaper to read again than rows.
        SELECT thread, count(*) AS scanned,
          max(created_at) FILTER (WHERE listed) AS newest_at,
          array_agg(created_at) FILTER (WHERE listed) AS times, array_agg(id) FILTER (WHERE listed) AS ids,
          max(created_at) FILTER (WHERE was_listed) AS first_at,
          array_agg(created_at) FILTER (WHERE was_listed) AS first_times,
          array_agg(id) FILTER (WHERE was_listed) AS first_ids,
          count(*) FILTER (WHERE listed AND NOT is_read) AS unread,
          max(${SEVERITY_RANK})
            FILTER (WHERE listed AND NOT is_read AND thread IS NOT NULL) AS rank,
          count(*) FILTER (WHERE arrived) AS arrived, count(*) FILTER (WHERE on_badge) AS on_badge
        FROM (
          SELECT ${columns}
          FROM (
            -- Only one of these two runs. The first reads ix_notification_unread, and so none of the rows that are read.
            SELECT * FROM tb_notification own WHERE only_unread AND ${IN_INBOX} AND NOT own.is_read
            UNION ALL
            SELECT * FROM tb_notification own WHERE NOT only_unread AND ${IN_INBOX}
          ) own
          LIMIT max_rows
        ) own
        GROUP BY thread
      ), keys AS (
        SELECT *, row_number() OVER () AS place FROM (
          SELECT * FROM (
            -- A thread's newest row stands for it. On later pages it keeps the place that it had on the first.
            SELECT CASE WHEN first_page IS NULL THEN newest_at ELSE first_at END AS created_at,
              CASE WHEN first_page IS NULL THEN item_id ELSE ${idAt('first_at', 'first_times', 'first_ids')} END AS id,
              item_id, thread, cardinality(ids) AS count, unread, rank
            FROM threads, LATERAL (SELECT ${idAt('newest_at', 'times', 'ids')} AS item_id OFFSET 0) newest
            WHERE thread IS NOT NULL AND ids IS NOT NULL
            UNION ALL
            SELECT unnest(times), unnest(ids), unnest(ids), NULL, NULL, NULL, NULL FROM threads WHERE thread IS NULL
          ) candidates
          WHERE (created_at, id) < (after_at, after_id)
          -- One key more than the page holds tells whether another page follows.
          ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
        ) ordered
      )
      SELECT tally.*, page.*
      FROM (
        SELECT sum(scanned) = max_rows AS large,
          coalesce(sum(CASE WHEN thread IS NULL THEN cardinality(ids) WHEN ids IS NOT NULL THEN 1 END), 0)::int AS total,
          coalesce(sum(unread), 0)::int AS unread,
          coalesce(sum(arrived), 0)::int AS arrived,
          coalesce(sum(on_badge), 0)::int AS unread_count
        FROM threads
      ) tally, (
        ${PAGE}
        FROM keys
      ) page
    ) answer
    ORDER BY position`);
}

/** The first page of threads, for filters that are all `indexed`. Only the page's own rows are read from the table. */
export const LIST_THREADS = listByRows(INDEXED_FILTERS, { arrived: 'false', wasListed: 'false' });

const passesAllBut = (...names: FilterName[]): string[] => passes(FILTER_NAMES.filter((name) => !names.includes(name)));

const THEN = '(first_page).taken_at';
const WAS_READ = `own.is_read AND (own.read_at > ${THEN}) IS NOT TRUE OR (own.last_read @> ${THEN}) IS TRUE`;
const WAS_ARCHIVED = `(own.archived_at <= ${THEN} OR own.last_archived @> ${THEN}) IS TRUE`;

/** A page with any filters, plain or threaded, from the table. */
export const LIST_BY_ROWS = listByRows(FILTER_NAMES, {
  // What has arrived is counted whatever as_of says.
  arrived: allOf('NOT belfry_committed_by(since, created_xid, created_at)', SHOWN, passesAllBut('as_of')),
  wasListed: allOf(
    `${THEN} IS NOT NULL AND thread IS NOT NULL`,
    'belfry_committed_by(first_page, created_xid, created_at)',
    `(asked.is_read IS NULL OR asked.is_read = (${WAS_READ}))`,
    `(asked.archived IS TRUE) = (${WAS_ARCHIVED})`,
    unexpiredAt(THEN),
    IN_REACH,
    passesAllBut('is_read', 'archived'),
  ),
});
