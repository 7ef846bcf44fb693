import type { Draft } from '../../../shared/catalog/render.js';
import type { RecipientKind } from '../../../shared/contract/constants.js';
import type { Database } from '../../../shared/database/database.js';

/** What the directory says about everyone whom a batch names. */
export interface DirectoryView {
  /** The accounts of each shop that is known. */
  shops: Map<string, string[]>;
  /** Those who are disabled or deleted. */
  inactive: Record<RecipientKind, Set<string>>;
  /** How many enabled members each role has. */
  roleSizes: Map<string, number>;
}

interface Row {
  shops: [id: string, accounts: string[]][] | null;
  inactive: [kind: RecipientKind, id: string][] | null;
  role_sizes: [role: string, size: number][] | null;
}

const LOOK_UP_DIRECTORY = `
  WITH shop AS (
    SELECT id, array_remove(ARRAY[primary_account_id, salesperson_id], NULL) AS accounts
    FROM tb_directory_shop WHERE id = ANY ($2::text[])
  )
  SELECT
    (SELECT json_agg(json_build_array(id, accounts)) FROM shop) AS shops,
    (SELECT json_agg(json_build_array(kind, id)) FROM tb_directory_recipient
     WHERE (deleted OR NOT enabled) AND id = ANY ($1::text[] || ARRAY(SELECT unnest(accounts) FROM shop))) AS inactive,
    (SELECT json_agg(json_build_array(role, cardinality(belfry_role_members(ARRAY[role]))))
     FROM unnest($3::text[]) AS role) AS role_sizes`;

/** Asks the directory once for a whole batch. */
export async function lookUpDirectory(database: Database, drafts: Draft[]): Promise<DirectoryView> {
  const named = (...lists: ('accounts' | 'customers' | 'shops' | 'roles')[]): string[] => {
    const ids = new Set<string>();
    for (const draft of drafts) for (const list of lists) for (const id of draft[list]) ids.add(id);
    return [...ids];
  };
  const [row] = await database.query<Row>(LOOK_UP_DIRECTORY, [
    named('accounts', 'customers'),
    named('shops'),
    named('roles'),
  ]);
  const inactive = { account: new Set<string>(), personal_customer: new Set<string>() };
  for (const [kind, id] of row?.inactive ?? []) inactive[kind].add(id);
  return { shops: new Map(row?.shops), inactive, roleSizes: new Map(row?.role_sizes) };
}
