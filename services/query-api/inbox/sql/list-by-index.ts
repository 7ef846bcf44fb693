import { INDEXED_FILTERS } from '../../../../shared/contract/http-filters.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { passes } from '../filters.js';
import {
  eachPageRequest,
  forEachReading,
  GROUP_COUNTS,
  inboxRows,
  PAGE_COUNTS,
  selectPage,
  WITH_PAGE_INPUT,
} from './page.js';
import { IN_INBOX, SHOWN } from './scope.js';

const IS_CANDIDATE = allOf(IN_INBOX, '(created_at, id) < (after_at, after_id)', SHOWN, passes(INDEXED_FILTERS));

/** The page's counts. */
const TALLY = {
  all: sql`
    -- This also finds the categories, which the catalog may no longer have.
    SELECT ${PAGE_COUNTS},
      coalesce(sum(listed), 0)::int AS total, array_agg(category) AS categories, array_agg(listed) AS counts
    FROM (
      SELECT category, count(*) FILTER (WHERE listed) AS listed,
        ${GROUP_COUNTS}
      FROM (
        ${inboxRows('all', INDEXED_FILTERS, 'category, is_read')}
      ) own
      GROUP BY category
    ) by_category`,
  unread: sql`
    SELECT count(*) = max_rows AS large, count(listed)::int AS unread_count,
      count(*) FILTER (WHERE listed)::int AS unread, count(*) FILTER (WHERE listed)::int AS total
    FROM (
      ${inboxRows('unread', INDEXED_FILTERS, 'id')}
    ) own`,
};

/** Some keys, among which are those of the page. */
const CANDIDATES = {
  all: sql`
    -- Each category is newest first in its index, so few keys are read and sorted.
    SELECT newest.* FROM unnest(tally.categories, tally.counts) AS wanted (name, listed), LATERAL (
      SELECT created_at, id FROM tb_notification own
      WHERE category = wanted.name AND ${IS_CANDIDATE}
      -- It stops at the category's last listed row, and does not search the expired ones behind that.
      ORDER BY created_at DESC, id DESC LIMIT least(skip + size + 1, wanted.listed)
    ) newest`,
  unread: sql`
    SELECT created_at, id FROM tb_notification own
    WHERE NOT own.is_read AND ${IS_CANDIDATE}
    ORDER BY created_at DESC, id DESC LIMIT skip + size + 1`,
};

/**
 * A page without threads for each request whose filters are all `indexed`. Only the rows of the page itself are read
 * from the table. Each request gives a `PageRow`.
 */
export const LIST_BY_INDEX = forEachReading(
  (reading) => sql`
    ${WITH_PAGE_INPUT}
    SELECT tally.large, tally.total, tally.unread, tally.unread_count, origin, snapshot, taken_at, page.*
    FROM ${eachPageRequest(INDEXED_FILTERS)},

    LATERAL (
      ${TALLY[reading]}
    ) tally,

    LATERAL (
      ${selectPage('keys.id')}
      FROM (
        SELECT *, row_number() OVER () AS place FROM (
          SELECT * FROM (
            ${CANDIDATES[reading]}
          ) candidates
          WHERE tally.large IS NOT TRUE AND tally.total > skip
          -- One key more than the page holds tells whether another page follows.
          ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
        ) ordered
      ) keys
    ) page
    ORDER BY position`,
);
