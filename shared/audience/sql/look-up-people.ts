import type { RecipientKind } from '../../contract/constants.js';
import { arrayParameter } from '../../postgres/client/array-parameter.js';
import { prepared, type Queryable } from '../../postgres/client/database.js';

/** An account or a customer, with what decides whether and how they are written to. */
export interface Person {
  kind: RecipientKind;
  id: string;
  inactive?: 'disabled' | 'deleted' | null;
  /** Their language and time zone, as in `belfry_member`. */
  variant?: string | null;
  muted_types?: string[] | null;
}

// Only the right index has each order, so even a plan that is made for an empty table uses it.
const LOOK_UP_PEOPLE = prepared(
  `
  WITH special AS (
    SELECT kind, id, CASE WHEN deleted THEN 'deleted' WHEN NOT enabled THEN 'disabled' END AS inactive,
      nullif(concat(locale, ' ', time_zone), ' ') AS variant
    FROM tb_directory_recipient
    -- The condition of ix_directory_recipient_special.
    WHERE id = ANY ($1::text[]) AND (deleted OR NOT enabled OR locale IS NOT NULL OR time_zone IS NOT NULL) ORDER BY id
  ), preference AS (
    SELECT recipient_kind AS kind, recipient_id AS id, muted_types FROM tb_preference
    WHERE $2 AND recipient_id = ANY ($1::text[]) AND muted_types <> '{}' ORDER BY recipient_id
  )
  SELECT coalesce(json_agg(person), '[]') AS people FROM (SELECT * FROM special FULL JOIN preference USING (kind, id)) AS person`,
  { fixedPlan: true },
);

/** Finds, among accounts and customers with these ids, those who are not simply written to in the default language. */
export async function lookUpPeople(database: Queryable, ids: string[], withPreferences: boolean): Promise<Person[]> {
  if (ids.length === 0) return [];
  const [row] = await database.query<{ people: Person[] }>(LOOK_UP_PEOPLE, [arrayParameter(ids), withPreferences]);
  return row?.people ?? [];
}
