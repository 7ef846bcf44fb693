import { type MigrationSet, recordTable, runsOutsideTransaction, withoutConcurrently } from './files.js';

const RECORD_COLUMNS = 'id serial PRIMARY KEY, name varchar(255), executed_at timestamptz DEFAULT current_timestamp';

/** Most tools run a script in one transaction, where CONCURRENTLY is refused. */
function section(name: string, sql: string): string {
  const advice = '-- If the tables are in use, run this outside a transaction, with CONCURRENTLY after each INDEX.\n';
  return `-- ${name}\n${runsOutsideTransaction(sql) ? advice : ''}${withoutConcurrently(sql)}`;
}

/** The SQL of every migration in the sets, with the records that services check when they start. */
export function printUp(sets: MigrationSet[]): string {
  return sets
    .flatMap((set) => [
      ...(set.schema && set.schema !== 'public' ? [`CREATE SCHEMA IF NOT EXISTS "${set.schema}";\n`] : []),
      `CREATE TABLE IF NOT EXISTS ${recordTable(set)} (${RECORD_COLUMNS});\n`,
      ...set.files.map(
        ({ name, up }) => `${section(name, up)}INSERT INTO ${recordTable(set)} (name) VALUES ('${name}');\n`,
      ),
    ])
    .join('\n');
}

/** The SQL that reverts every migration in the sets, the last first. */
export function printDown(sets: MigrationSet[]): string {
  return sets
    .flatMap((set) =>
      set.files.map(
        ({ name, down }) => `${section(name, down)}DELETE FROM ${recordTable(set)} WHERE name = '${name}';\n`,
      ),
    )
    .reverse()
    .join('\n');
}
