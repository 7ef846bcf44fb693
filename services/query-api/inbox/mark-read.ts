import type { Database } from '../../../shared/database/database.js';
import { pause } from '../../../shared/runtime/time.js';
import { ApiError } from '../api-error.js';
import { ASKED_ROWS, isAskedRow, rowLane } from './row-lane.js';
import type { Scope } from './scope.js';

const LOCKED_DEADLINE_MS = 30_000;

/**
 * Marks one of a recipient's rows as read, if it is theirs and unread. The shared statement never waits for a lock, so
 * it can neither deadlock nor hold up other people; a row that it had to skip is asked for again.
 */
export function readMarker(database: Database, scope: Scope): (recipientId: string, id: string) => Promise<void> {
  const unread = `tb_notification WHERE ${isAskedRow(scope)} AND is_read IS FALSE`;
  const sql = `
    WITH asked AS MATERIALIZED (
      SELECT *, (SELECT id FROM ${unread} FOR NO KEY UPDATE SKIP LOCKED) AS locked_id FROM ${ASKED_ROWS}
    ), marked AS (
      UPDATE tb_notification SET is_read = true, read_at = now() WHERE id = ANY (ARRAY(SELECT locked_id FROM asked))
    )
    SELECT locked_id IS NULL AND (SELECT id FROM ${unread}) IS NOT NULL AS skipped FROM asked`;
  const mark = rowLane<{ skipped: boolean }>(database, sql);

  return async (recipientId, id) => {
    let waited = 0;
    while ((await mark(recipientId, id)).skipped) {
      if (waited > LOCKED_DEADLINE_MS) throw new ApiError('overloaded');
      const delay = Math.min(waited + 5, 200);
      await pause(delay);
      waited += delay;
    }
  };
}
