import { prepared } from '../../../../shared/postgres/client/database.js';
import { sql } from '../../../../shared/postgres/sql.js';
import { eachRequest, IS_ASKED_ROW, UNEXPIRED, withInput } from './scope.js';

const EACH_ROW_ID = eachRequest({ ids: 'row_id' });

/** What a notification is about. All null if it is about nothing, is hidden, is someone else's or does not exist. */
export interface Reference {
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
}

/** Finds what one row of each recipient is about. */
export const FIND_REFERENCE = prepared(sql`
  ${withInput('$4::bigint[] AS ids')}
  -- Imported rows may say "none" with an empty string.
  SELECT ref_type, nullif(ref_id, '') AS ref_id, nullif(ref_key, '') AS ref_key
  FROM ${EACH_ROW_ID}
  LEFT JOIN tb_notification own
    ON ${IS_ASKED_ROW} AND ${UNEXPIRED}
  ORDER BY position`);

/** `locked` means that the row still has to be changed, but another transaction holds it. */
export interface SetReadRow {
  locked: boolean;
}

const ROW_TO_CHANGE = sql`
  SELECT id FROM tb_notification own
  WHERE ${IS_ASKED_ROW} AND is_read <> read`;

/** Makes one row of each recipient read or unread, if it is theirs and is not so already. */
export const SET_READ = prepared(sql`
  ${withInput('$4::bigint[] AS ids, $5::boolean AS read')}, asked AS MATERIALIZED (
    SELECT kind, visible, read, batch.*, (
      ${ROW_TO_CHANGE}
      -- It never waits for a lock, so it can neither deadlock nor hold up the other people in the batch.
      FOR NO KEY UPDATE SKIP LOCKED
    ) AS held_id
    FROM ${EACH_ROW_ID}
  ), changed AS (
    UPDATE tb_notification SET is_read = $5, read_at = CASE WHEN $5 THEN now() END
    WHERE id = ANY (ARRAY(SELECT held_id FROM asked))
  )
  -- The same search without the lock tells a row that was skipped from one that needs no change.
  SELECT held_id IS NULL AND (
    ${ROW_TO_CHANGE}
  ) IS NOT NULL AS locked
  FROM asked
  ORDER BY position`);
