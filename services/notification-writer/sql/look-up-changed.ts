import type { RecipientChange } from '../../../shared/catalog/interpret.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';

/** What the directory has of a person whose snapshot is about to be applied. */
export interface StoredPerson {
  /** The roles, shops and groups that they are in, of those that were asked about. */
  groupKeys: string[];
  /** Whether the snapshot says what is stored already, as one does that follows a change to some other column. */
  isSame: boolean;
}

// OFFSET 0 keeps it one index probe a person.
const LOOK_UP_CHANGED = `
  SELECT ARRAY(
      SELECT group_key FROM (
        SELECT group_key FROM tb_directory_member WHERE id = change.id AND kind = recipient_kind AND member OFFSET 0
      ) AS own WHERE group_key = ANY ($2::text[])
    ) AS "groupKeys",
    EXISTS (
      SELECT FROM tb_directory_recipient AS stored WHERE (kind, id) = (recipient_kind, change.id)
        AND (stored.enabled, stored.deleted, stored.roles, stored.locale, stored.time_zone)
          IS NOT DISTINCT FROM (change.enabled, change.deleted, change.roles, change.locale, change.time_zone)
      OFFSET 0
    ) AS "isSame"
  FROM ROWS FROM (json_to_recordset($1) AS (
    recipient_kind text, id text, enabled boolean, deleted boolean, roles text[], locale text, time_zone text
  )) WITH ORDINALITY AS change
  ORDER BY ordinality`;

/** Gives one answer for each snapshot, in their order. */
export function lookUpChanged(
  database: Queryable,
  snapshots: RecipientChange[],
  groupKeys: string[],
): Promise<StoredPerson[]> {
  return database.query<StoredPerson>(LOOK_UP_CHANGED, [JSON.stringify(snapshots), groupKeys]);
}
