import type { Database } from '../../../shared/database/database.js';
import { ASKED_ROWS, isAskedRow, rowLane } from './row-lane.js';
import { type Scope, SHOWN } from './scope.js';

/** What a notification is about. All null if it is about nothing, has expired, is another's or does not exist. */
export interface Reference {
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
}

/** Finds what one of a recipient's rows is about. */
export function referenceFinder(
  database: Database,
  scope: Scope,
): (recipientId: string, id: string) => Promise<Reference> {
  // Imported rows may say "none" with an empty string.
  const sql = `
    SELECT ref_type, nullif(ref_id, '') AS ref_id, nullif(ref_key, '') AS ref_key
    FROM ${ASKED_ROWS} LEFT JOIN tb_notification ON ${isAskedRow(scope)} AND ${SHOWN}`;
  return rowLane(database, sql);
}
