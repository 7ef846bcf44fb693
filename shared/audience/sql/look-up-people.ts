import type { RecipientKind } from '../../contract/constants.js';
import { arrayParameter } from '../../postgres/client/array-parameter.js';
import type { Queryable } from '../../postgres/client/database.js';
import { planBySize } from '../../postgres/client/plan-by-size.js';

/** An account or a customer, with what decides whether and how they are written to. */
export interface Person {
  kind: RecipientKind;
  id: string;
  inactive?: 'disabled' | 'deleted' | null;
  /** Their language and time zone, as in `belfry_member`. */
  variant?: string | null;
  muted_types?: string[] | null;
}

const LOOK_UP_PEOPLE = `
  WITH special AS (
    SELECT kind, id, CASE WHEN deleted THEN 'deleted' WHEN NOT enabled THEN 'disabled' END AS inactive,
      nullif(concat(locale, ' ', time_zone), ' ') AS variant
    FROM unnest($1::text[]) AS named (id) JOIN tb_directory_recipient USING (id)
    -- The condition of ix_directory_recipient_special.
    WHERE deleted OR NOT enabled OR locale IS NOT NULL OR time_zone IS NOT NULL
  ), preference AS (
    SELECT recipient_kind AS kind, recipient_id AS id, muted_types
    FROM unnest($1::text[]) AS named (recipient_id) JOIN tb_preference USING (recipient_id)
    WHERE $2 AND muted_types <> '{}'
  )
  SELECT coalesce(json_agg(person), '[]') AS people FROM (SELECT * FROM special FULL JOIN preference USING (kind, id)) AS person`;

const statementFor = planBySize(LOOK_UP_PEOPLE);

/** Finds, among accounts and customers with these ids, those who are not simply written to in the default language. */
export async function lookUpPeople(database: Queryable, ids: string[], withPreferences: boolean): Promise<Person[]> {
  if (ids.length === 0) return [];
  const [row] = await database.query<{ people: Person[] }>(statementFor(ids.length), [
    arrayParameter(ids),
    withPreferences,
  ]);
  return row?.people ?? [];
}
