import { Migration, Migrator } from '@mikro-orm/migrations';
import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../contract/errors.js';
import type { Database } from './database.js';
import { type MigrationFile, type MigrationSet, recordTable } from './migration-files.js';
import { blameSetting } from './schema-check.js';

const LOCK = "SELECT pg_advisory_xact_lock(hashtext('belfry migrate'))";
// A table, index or function of the same name.
const NAME_TAKEN = /^(42P07|42723|42710)$/;

function toMigration({ up, down }: MigrationFile): new (...args: ConstructorParameters<typeof Migration>) => Migration {
  return class extends Migration {
    override up(): void {
      this.addSql(up);
    }
    override down(): void {
      this.addSql(down);
    }
  };
}

function createMigrator(em: EntityManager, set: MigrationSet, defaultSchema: string): Migrator {
  em.config.set('migrations', {
    ...em.config.get('migrations'),
    tableName: `${set.schema ?? defaultSchema}.${set.table}`,
    migrationsList: set.files.map((file) => ({ name: file.name, class: toMigration(file) })),
    snapshot: false,
    silent: true,
    disableForeignKeys: false,
  });
  const migrator = new Migrator(em);
  // Whatever the configuration says, the migrator's own version would create a database and a folder as well.
  return Object.assign(migrator, { ensureDatabase: () => migrator.getStorage().ensureTable() });
}

/** Runs the steps in one transaction, under a lock that makes a second replica wait and then find nothing to do. */
async function migrate(
  database: Database,
  sets: MigrationSet[],
  step: (migrator: Migrator, transaction: unknown, done: string[]) => Promise<{ name: string }[]>,
): Promise<string[]> {
  const [current] = await database.query<{ schema: string }>('SELECT current_schema() AS schema').catch((error) => {
    throw blameSetting(database, error);
  });
  const done: string[] = [];
  try {
    await database.orm.em.fork().transactional(async (em) => {
      await em.execute(LOCK);
      for (const set of sets) {
        const migrator = createMigrator(em, set, current?.schema ?? 'public');
        done.push(...(await step(migrator, em.getTransactionContext(), done)).map(({ name }) => name));
      }
    });
  } catch (error) {
    // The migrator wraps the server's error, whose message follows the whole text of the SQL.
    const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    const advice = NAME_TAKEN.test(code ?? '') ? ', and Belfry did not create it' : '';
    throw new UsageError(`Nothing was migrated in ${database.setting}: ${message.split(' - ').at(-1)}${advice}.`);
  }
  return done;
}

/** Applies every pending migration of the sets, all or none, and returns their names. */
export function migrateUp(database: Database, sets: MigrationSet[]): Promise<string[]> {
  return migrate(database, sets, (migrator, transaction) => migrator.up({ transaction }));
}

/** Reverts the last applied migration of the sets, and returns its name if there was one. */
export function migrateDown(database: Database, sets: MigrationSet[]): Promise<string[]> {
  return migrate(database, sets.toReversed(), async (migrator, transaction, done) =>
    done.length > 0 ? [] : migrator.down({ transaction }),
  );
}

/** The SQL of every migration in the sets, with the records that services check when they start. */
export function printUp(sets: MigrationSet[]): string {
  const columns = 'id serial PRIMARY KEY, name varchar(255), executed_at timestamptz DEFAULT current_timestamp';
  return sets
    .flatMap((set) => [
      ...(set.schema && set.schema !== 'public' ? [`CREATE SCHEMA IF NOT EXISTS "${set.schema}";\n`] : []),
      `CREATE TABLE IF NOT EXISTS ${recordTable(set)} (${columns});\n`,
      ...set.files.map(
        ({ name, up }) => `-- ${name}\n${up}INSERT INTO ${recordTable(set)} (name) VALUES ('${name}');\n`,
      ),
    ])
    .join('\n');
}

/** The SQL that reverts every migration in the sets, the last first. */
export function printDown(sets: MigrationSet[]): string {
  return sets
    .flatMap((set) =>
      set.files.map(({ name, down }) => `-- ${name}\n${down}DELETE FROM ${recordTable(set)} WHERE name = '${name}';\n`),
    )
    .reverse()
    .join('\n');
}
