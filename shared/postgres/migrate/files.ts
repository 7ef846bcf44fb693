import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../runtime/package.js';

const ROOT = join(PACKAGE_ROOT, 'migrations');

/** One numbered pair of SQL files. */
export interface MigrationFile {
  name: string;
  up: string;
  down: string;
}

/** The migrations of one folder, and the table that records which of them have run. */
export interface MigrationSet {
  /** The command that applies them. */
  command: string;
  /** Undefined for the connection's default schema. */
  schema: string | undefined;
  table: string;
  /** An outbox holds only what its own database can, so it works in any encoding. */
  needsUnicode: boolean;
  files: MigrationFile[];
}

function readFiles(folder: string, schema = ''): MigrationFile[] {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').replaceAll('@schema@', `"${schema}"`);
  return readdirSync(folder)
    .filter((file) => file.endsWith('.up.sql'))
    .sort()
    .map((file) => file.slice(0, -'.up.sql'.length))
    .map((name) => ({ name, up: read(`${name}.up.sql`), down: read(`${name}.down.sql`) }));
}

/** Belfry's own tables. */
export function belfryMigrations(): MigrationSet {
  return {
    command: 'belfry migrate',
    schema: undefined,
    table: 'belfry_migration',
    needsUnicode: true,
    files: readFiles(ROOT),
  };
}

/** The outbox and `belfry_publish`, in a schema that `OUTBOX_SCHEMA` has validated. */
export function outboxMigrations(schema: string): MigrationSet {
  const files = readFiles(join(ROOT, 'outbox'), schema);
  return {
    command: 'belfry migrate --outbox-only',
    schema,
    table: 'belfry_outbox_migration',
    needsUnicode: false,
    files,
  };
}

/** The set's record table, as SQL. */
export function recordTable({ schema, table }: MigrationSet): string {
  return schema ? `"${schema}".${table}` : table;
}

/** Whether the SQL of a migration begins with the line `-- no transaction`. */
export function runsOutsideTransaction(sql: string): boolean {
  return /^\uFEFF?-- no transaction\b/.test(sql);
}

/** The statements of such a migration. Each ends with a semicolon at the end of a line, outside any `$$` quotes. */
export function splitStatements(sql: string): string[] {
  const withoutComments = sql.replace(/^\s*--.*$/gm, '');
  const statements = withoutComments.match(/(?:\$\$[\s\S]*?\$\$|[\s\S])+?(?:;[ \t\r]*(?:--.*)?(?:\n|$)|$)/g) ?? [];
  return statements.map((statement) => statement.trim()).filter(Boolean);
}

/** The SQL in a form that can run inside a transaction, for tables that nothing uses yet. */
export function withoutConcurrently(sql: string): string {
  return runsOutsideTransaction(sql) ? sql.replace(/^.*\n/, '').replaceAll('INDEX CONCURRENTLY ', 'INDEX ') : sql;
}
