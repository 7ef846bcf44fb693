import type { RecipientKind } from '../../contract/constants.js';
import type { Queryable } from '../../postgres/client/database.js';

/** How many active members of one kind a group has, and in which languages and time zones. */
export interface Tally {
  kind: RecipientKind;
  variant: string | null;
  size: number;
}

/** A role, a shop, a group or everyone. */
export interface Group {
  tallies: Tally[];
  /** All of its members, active or not; null if there are too many to list. */
  members: { kind: RecipientKind; id: string }[] | null;
}

/** Which groups are wanted. */
export interface GroupQuery {
  keys: string[];
  /** The ids of the shops among them. */
  shops: string[];
  /** The size up to which a group's members are listed. */
  listUpTo: number;
}

const LOOK_UP_GROUPS = `
  WITH tally AS (
    SELECT group_key, kind, variant, count(*) AS members, count(*) FILTER (WHERE active) AS size
    FROM belfry_member WHERE group_key = ANY ($1::text[]) GROUP BY group_key, kind, variant
  ), found AS (
    SELECT group_key, sum(members) <= $3 AS listed,
      json_agg(json_build_object('kind', kind, 'variant', variant, 'size', size)) FILTER (WHERE size > 0) AS tallies
    FROM tally GROUP BY group_key
  )
  SELECT group_key, coalesce(tallies, '[]') AS tallies,
    -- Not "everyone": the planner would then expect each of these sub-selects to read the whole directory.
    CASE WHEN listed AND group_key NOT LIKE 'everyone:%' THEN (
      SELECT json_agg(member) FROM (
        SELECT kind, id FROM tb_directory_member WHERE group_key = found.group_key AND member ORDER BY kind, id LIMIT $3
      ) AS member
    ) END AS members
  FROM found
  UNION ALL
  -- A shop without accounts reaches nobody, but unlike an unknown one it is not waited for.
  SELECT 'shop:' || id, '[]', '[]' FROM tb_directory_shop
  WHERE id = ANY ($2::text[]) AND primary_account_id IS NULL AND salesperson_id IS NULL`;

/** Counts the members of each group, and lists those of the small ones. */
export async function lookUpGroups(database: Queryable, query: GroupQuery): Promise<Map<string, Group>> {
  const values = [query.keys, query.shops, query.listUpTo];
  const rows = await database.query<Group & { group_key: string }>(LOOK_UP_GROUPS, values);
  return new Map(rows.map((row) => [row.group_key, row]));
}
