import { unexpiredAt } from '../../../../shared/audience/shown.js';
import { IS_ARCHIVED } from '../../../../shared/contract/http-filters.js';
import type { Statement } from '../../../../shared/postgres/client/database.js';
import { sql } from '../../../../shared/postgres/sql.js';
import { SET_UNARCHIVED, setArchived, setRead, setUnreadIf } from './changes.js';
import { eachRequest, IS_OWN_ROW, rowById, withFixedPlan, withInput } from './scope.js';

const EACH_ROW_ID = eachRequest({ ids: 'row_id' });

/** What a notification is about. All null if it is about nothing, is hidden, is someone else's or does not exist. */
export interface Reference {
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
  tenant: string | null;
}

/** Finds what one row of each recipient is about. */
export const FIND_REFERENCE = withFixedPlan(sql`
  ${withInput('$5::bigint[] AS ids')}
  -- Imported rows may say "none" with an empty string.
  SELECT ref_type, nullif(ref_id, '') AS ref_id, nullif(ref_key, '') AS ref_key, tenant
  FROM ${EACH_ROW_ID}
  LEFT JOIN LATERAL (
    ${rowById('ref_type, ref_id, ref_key, tenant', 'row_id', IS_OWN_ROW, unexpiredAt('now()'))}
  ) own ON true
  ORDER BY position`);

/** `locked` means that the row still has to be changed, but another transaction holds it or has just changed it. */
export interface MarkRow {
  locked: boolean;
}

/** Changes one row of each recipient, if it is theirs and meets the condition. */
function markOne(condition: string, change: string): Statement {
  const rowToChange = rowById('ctid', 'row_id', IS_OWN_ROW, condition);
  return withFixedPlan(sql`
    ${withInput('$5::bigint[] AS ids')}, asked AS MATERIALIZED (
      SELECT kind, visible, batch.*, (
        ${rowToChange}
        -- It never waits for a lock, so it can neither deadlock nor hold up the other people in the batch.
        FOR NO KEY UPDATE SKIP LOCKED
      ) AS held
      FROM ${EACH_ROW_ID}
    ), changed AS (
      UPDATE tb_notification own SET ${change}
      WHERE ctid = ANY (ARRAY(SELECT held FROM asked))
      RETURNING id
    )
    -- The same search without the lock tells a row that was skipped from one that needs no change.
    SELECT row_id NOT IN (SELECT id FROM changed) AND (
      ${rowToChange}
    ) IS NOT NULL AS locked
    FROM asked
    ORDER BY position`);
}

/** What can be done to one row, by the last word of its route. */
export const MARK_ONE = {
  read: markOne('NOT own.is_read', setRead('now()')),
  unread: markOne('own.is_read', setUnreadIf('true')),
  archive: markOne(`NOT ${IS_ARCHIVED}`, setArchived('now()')),
  unarchive: markOne(IS_ARCHIVED, SET_UNARCHIVED),
};
export type Mark = keyof typeof MARK_ONE;
