import { MikroORM } from '@mikro-orm/postgresql';
import { expect, onTestFinished, test } from 'vitest';
import { ENTITIES } from '../../shared/postgres/entities/index.js';
import { createDatabase } from '../support/database.js';

// The tables that record migrations belong to MikroORM's migrator.
const COLUMNS = `
  SELECT concat_ws(' ', relname, attname, format_type(atttypid, NULL),
    CASE WHEN attnotnull THEN 'required' END, CASE WHEN attnum = ANY (conkey) THEN 'primary' END) AS description
  FROM pg_class
  JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_constraint ON conrelid = pg_class.oid AND contype = 'p'
  WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname NOT LIKE '%migration%'`;

test("the entities have every table and column of the migrated schema, with each column's type, nullability and key", async () => {
  const database = await createDatabase();
  const orm = await MikroORM.init({ clientUrl: database.url, entities: ENTITIES });
  onTestFinished(() => orm.close().then(() => database.drop()));

  const declared = [];
  const tables = Object.values(orm.getMetadata().getAll()).filter(({ tableName }) => tableName.startsWith('tb_'));
  for (const { tableName, props } of tables) {
    for (const { fieldNames, columnTypes, nullable, primary } of props) {
      const columnType = columnTypes[0].replace('bigserial', 'bigint');
      const [{ type }] = await database.query('SELECT $1::regtype::text AS type', [columnType]);
      const words = [tableName, fieldNames[0], type, !nullable && 'required', primary && 'primary'];
      declared.push(words.filter(Boolean).join(' '));
    }
  }
  const migrated = (await database.query(COLUMNS)).map((column) => column.description);
  expect(migrated).toContain('tb_notification id bigint required primary');
  expect(declared.sort()).toEqual(migrated.sort());
});
