import { PREFERENCES } from '../../../shared/catalog/directory.js';
import type { RecipientKind } from '../../../shared/contract/constants.js';
import { ERASED_VERSION } from '../../../shared/contract/constants.js';
import { arrayParameter } from '../../../shared/postgres/client/array-parameter.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import { DirectoryRecipient } from '../../../shared/postgres/entities/index.js';
import { BATCH_RECORDS } from './export-file.js';
import { GROUP_PREFIX, type Key, type Table, UNUSABLE, type Value } from './tables.js';

// These statements handle every record of a directory, so they are SQL: an entity for each would take minutes.

/** What the directory has for one key. */
export interface Stored {
  version: number;
  /** When it was published, in milliseconds since the epoch. */
  publishedAt: number;
  values: Value[];
}

/** The ids of the erased people of each kind. */
export type Erased = Record<RecipientKind, Set<string>>;

/** SQL for a field's value. Each reason in the column `unusable` begins with its field. */
function storedValue(field: string): string {
  if (!PREFERENCES.includes(field)) return field;
  return `CASE WHEN unusable::text LIKE '%"data.${field} %' THEN '${UNUSABLE}' ELSE ${field} END`;
}

function storedFields({ name, valueFields }: Table): string {
  // Release 0.1.0 recorded no time of publishing, but when it wrote the row. It had no groups.
  const publishedAt = name === 'members' ? 'published_at' : 'coalesce(published_at, updated_at)';
  return `version::float, round(date_part('epoch', ${publishedAt}) * 1000) AS "publishedAt",
    json_build_array(${valueFields.map(storedValue)}) AS values`;
}

const rowsOf = ({ tableName, kind }: Table): string => `${tableName} WHERE ${kind ? `kind = '${kind}'` : 'true'}`;

/** What is stored for each of the keys, in their order. */
export async function findStored(database: Database, table: Table, keys: Key[]): Promise<(Stored | undefined)[]> {
  const arrays = table.keyColumns.map((_, index) => `$${index + 1}::text[]`);
  const wanted = table.keyColumns.map((column) => `wanted_${column}`);
  // The limit keeps PostgreSQL to one look-up for each key, whatever it believes of the table's size.
  const rows = await database.query<Stored & { position: number }>(
    `SELECT position::int, stored.* FROM unnest(${arrays}) WITH ORDINALITY AS wanted (${wanted}, position),
     LATERAL (SELECT ${storedFields(table)} FROM ${rowsOf(table)} AND (${table.keyColumns}) = (${wanted}) LIMIT 1) AS stored`,
    table.keyColumns.map((_, index) => arrayParameter(keys.map((key) => key[index] as string))),
  );
  const found = new Array<Stored | undefined>(keys.length);
  for (const row of rows) found[row.position - 1] = row;
  return found;
}

/** A stored record with its key. */
export type KeyedStored = Stored & { key: Key };

/** Yields every record, in batches. Of members, it takes the groups with a prefix. */
export async function* scanStored(database: Database, table: Table, groups = ''): AsyncGenerator<KeyedStored[]> {
  const { keyColumns } = table;
  const prefix = table.name === 'members' ? GROUP_PREFIX + groups : '';
  // Given the prefix too, PostgreSQL would begin every page's scan at the prefix.
  const statement = `
    SELECT json_build_array(${keyColumns}) AS key, ${storedFields(table)} FROM ${rowsOf(table)}
      AND (${keyColumns}) > (${keyColumns.map((_, index) => `$${index + 1}`)})
    ORDER BY ${keyColumns} LIMIT ${BATCH_RECORDS}`;
  let after: Key | undefined = keyColumns.map((_, index) => (index === 0 ? prefix : ''));
  while (after) {
    const page: KeyedStored[] = await database.query({ text: statement, fixedPlan: true }, after);
    const rows = page.filter(({ key }) => key[0]?.startsWith(prefix));
    yield rows;
    after = rows[BATCH_RECORDS - 1]?.key;
  }
}

/** Reads who has been erased. */
export async function readErased(database: Database): Promise<Erased> {
  const markers = await database.read((em) =>
    em.qb(DirectoryRecipient).select(['kind', 'id']).where({ deleted: true, version: ERASED_VERSION }).execute(),
  );
  const erased: Erased = { account: new Set(), personal_customer: new Set() };
  for (const { kind, id } of markers) erased[kind].add(id);
  return erased;
}

/** How many records of the tables count as published at exactly this time. */
export async function countPublishedAt(database: Database, tables: Table[], time: Date): Promise<number> {
  const counts = tables.map((table) => `(SELECT count(*) FROM ${rowsOf(table)} AND published_at = $1)`);
  const [row] = await database.query<{ count: number }>(`SELECT (${counts.join(' + ')})::float AS count`, [time]);
  return row?.count ?? 0;
}
