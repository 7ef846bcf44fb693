import { INDEXED_FILTERS } from '../../../../shared/contract/http-filters.js';
import { prepared } from '../../../../shared/postgres/client/database.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { passes } from '../filters.js';
import { unreadRows } from './count-unread.js';
import { eachPageRequest, FOR_BADGE, selectPage, WITH_PAGE_INPUT } from './page.js';
import { IN_INBOX, SHOWN } from './scope.js';

const PASSES = allOf(passes(INDEXED_FILTERS));
const LISTED = allOf(SHOWN, PASSES);

/**
 * A page without threads for each request whose filters are all `indexed`. Only the rows of the page itself are read
 * from the table. Each request gives a `PageRow`.
 */
export const LIST_BY_INDEX = prepared(sql`
  ${WITH_PAGE_INPUT}
  SELECT tally.large, tally.total, unread.passing AS unread, unread.badge AS unread_count,
    origin, snapshot, taken_at, page.*
  FROM ${eachPageRequest(INDEXED_FILTERS)},

  -- The unread rows, from ix_notification_unread.
  LATERAL (
    SELECT count(*) AS scanned, count(*) FILTER (WHERE shown)::int AS badge,
      count(*) FILTER (WHERE shown AND passes)::int AS passing
    FROM (
      ${unreadRows(`${FOR_BADGE} AS shown,\n  ${PASSES} AS passes`)}
    ) own
  ) unread,

  -- All rows, from ix_notification_category. This also finds the categories, which the catalog may no longer have.
  LATERAL (
    SELECT greatest(sum(scanned), unread.scanned) = max_rows AS large,
      CASE WHEN asked.is_read IS FALSE THEN unread.passing
        ELSE coalesce(sum(listed), 0)::int END AS total,
      array_agg(category) AS categories, array_agg(listed) AS counts
    FROM (
      SELECT category, count(*) AS scanned, count(*) FILTER (WHERE listed) AS listed
      FROM (
        SELECT category, ${LISTED} AS listed
        FROM tb_notification own WHERE ${IN_INBOX}
        -- A list of unread rows needs nothing from here.
        ORDER BY category LIMIT CASE WHEN asked.is_read IS FALSE THEN 0 ELSE max_rows END
      ) own
      GROUP BY category
    ) by_category
  ) tally,

  LATERAL (
    ${selectPage('keys.id')}
    FROM (
      SELECT *, row_number() OVER () AS place FROM (
        SELECT * FROM (
          -- Only one of these two runs. Each category is newest first in its index, so few keys are read and sorted.
          SELECT newest.* FROM unnest(tally.categories, tally.counts) AS wanted (name, listed), LATERAL (
            SELECT created_at, id FROM tb_notification own
            WHERE ${IN_INBOX} AND category = wanted.name
              AND (created_at, id) < (after_at, after_id) AND ${LISTED}
            -- It stops at the category's last listed row, and does not search the expired ones behind that.
            ORDER BY created_at DESC, id DESC LIMIT least(skip + size + 1, wanted.listed)
          ) newest
          UNION ALL (
            SELECT created_at, id FROM tb_notification own
            WHERE asked.is_read IS FALSE AND ${IN_INBOX} AND NOT own.is_read
              AND (created_at, id) < (after_at, after_id)
              AND ${LISTED}
            ORDER BY created_at DESC, id DESC LIMIT skip + size + 1
          )
        ) candidates
        WHERE tally.large IS NOT TRUE AND tally.total > skip
        -- One key more than the page holds tells whether another page follows.
        ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
      ) ordered
    ) keys
  ) page
  ORDER BY position`);
