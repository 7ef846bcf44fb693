import { filtersOf } from '../../../../shared/contract/http-filters.js';
import { prepared } from '../../../../shared/postgres/client/database.js';
import { allOf, sql } from '../../../../shared/postgres/sql.js';
import { passes } from '../filters.js';
import { eachPageRequest, ITEM, itemText, selectPage, WITH_PAGE_INPUT } from './page.js';
import { IN_INBOX, SHOWN } from './scope.js';

const LIST_FILTERS = filtersOf('list');

const ITEM_TEXT = sql`
  SELECT ${itemText('CASE WHEN threaded THEN row_to_json(threaded_item) ELSE row_to_json(item) END')}
  FROM (
    ${ITEM}
  ) item, LATERAL (
    SELECT item.*, CASE WHEN keys.thread IS NOT NULL THEN
      json_build_object('key', to_hex(keys.thread), 'count', keys.count, 'unread', keys.unread) END AS thread
  ) threaded_item`;

/**
 * A page for each request, with any filters, plain or threaded. It reads each of the recipient's rows from the table,
 * once. Each request gives a `PageRow`.
 */
export const LIST_BY_ROWS = prepared(sql`
  ${WITH_PAGE_INPUT}
  SELECT inbox.large, origin, snapshot, taken_at, answer.*
  FROM ${eachPageRequest(LIST_FILTERS, 'threaded boolean, since belfry_as_of')},

  -- Whether the inbox has too many rows for a batch, from ix_notification_category alone. OFFSET 0 has it asked once.
  LATERAL (
    SELECT max_rows IS NOT NULL AND EXISTS (
      SELECT FROM tb_notification own WHERE ${IN_INBOX}
      ORDER BY category OFFSET max_rows
    ) AS large OFFSET 0
  ) inbox,

  LATERAL (
    WITH shown AS (
      SELECT created_at, id, is_read, CASE WHEN threaded THEN thread END AS thread,
        passes AND ${allOf(passes(['as_of']))} AS listed,
        passes AND NOT belfry_committed_by(since, created_xid, created_at) AS arrived
      FROM (
        -- Only one of these two runs. The first reads ix_notification_unread, and so none of the rows that are read.
        SELECT * FROM tb_notification own
        WHERE asked.is_read IS FALSE AND ${IN_INBOX} AND NOT own.is_read
        UNION ALL
        SELECT * FROM tb_notification own
        WHERE asked.is_read IS NOT FALSE AND ${IN_INBOX}
      ) own, LATERAL (
        -- What has arrived is counted whatever as_of says.
        SELECT ${allOf(passes(LIST_FILTERS.filter((name) => name !== 'as_of')))} AS passes
      ) filters
      WHERE NOT inbox.large AND ${SHOWN}
        -- Unread rows are kept even if they do not pass, so that the badge needs no second scan.
        AND (NOT is_read OR passes)
      -- This has the columns above worked out once, and not for each aggregate below.
      OFFSET 0
    ), threads AS MATERIALIZED (
      -- The rows that stand alone are one group too. The keys go into arrays, which are cheaper to read again than rows.
      SELECT thread, max(created_at) FILTER (WHERE listed) AS newest_at,
        array_agg(created_at) FILTER (WHERE listed) AS times, array_agg(id) FILTER (WHERE listed) AS ids,
        count(*) FILTER (WHERE listed) AS count, count(*) FILTER (WHERE listed AND NOT is_read) AS unread,
        count(*) FILTER (WHERE arrived) AS arrived, count(*) FILTER (WHERE NOT is_read) AS on_badge
      FROM shown GROUP BY thread
    ), keys AS (
      SELECT *, row_number() OVER () AS place FROM (
        SELECT * FROM (
          -- Of a thread's rows with its newest time, the one with the highest id stands for it.
          SELECT newest_at AS created_at, (SELECT max(ids[i]) FROM unnest(array_positions(times, newest_at)) i) AS id,
            thread, count, unread
          FROM threads WHERE thread IS NOT NULL AND count > 0
          UNION ALL
          SELECT unnest(times), unnest(ids), NULL, NULL, NULL FROM threads WHERE thread IS NULL
        ) candidates
        WHERE (created_at, id) < (after_at, after_id)
        -- One key more than the page holds tells whether another page follows.
        ORDER BY created_at DESC, id DESC OFFSET skip LIMIT size + 1
      ) ordered
    )
    SELECT tally.*, page.*
    FROM (
      SELECT coalesce(sum(CASE WHEN thread IS NULL THEN count ELSE least(count, 1) END), 0)::int AS total,
        coalesce(sum(unread), 0)::int AS unread,
        coalesce(sum(arrived), 0)::int AS arrived,
        coalesce(sum(on_badge), 0)::int AS unread_count
      FROM threads
    ) tally, (
      ${selectPage(ITEM_TEXT)}
      FROM keys
    ) page
  ) answer
  ORDER BY position`);
