import { Migration, Migrator } from '@mikro-orm/migrations';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { Database } from '../client/database.js';
import { classifyOrmError } from '../client/errors.js';
import { type MigrationSet, runsOutsideTransaction } from './files.js';
import { runStatements } from './statements.js';

/** One migration, to apply or to revert. */
export interface Step {
  set: MigrationSet;
  name: string;
  direction: 'up' | 'down';
  sql: string;
}

const WHERE_AM_I = "SELECT current_database() AS name, coalesce(current_schema(), 'public') AS schema";

function toMigration(
  database: Database,
  { sql }: Step,
): new (
  ...args: ConstructorParameters<typeof Migration>
) => Migration {
  return class extends Migration {
    override isTransactional(): boolean {
      return !runsOutsideTransaction(sql);
    }
    override async up(): Promise<void> {
      if (this.isTransactional()) this.addSql(sql);
      else await runStatements(database, sql);
    }
    // A step holds the SQL of its own direction.
    override down(): Promise<void> {
      return this.up();
    }
  };
}

/** Has MikroORM run and record a step: in the transaction of `em`, or without one for a `-- no transaction` step. */
export async function runStep(
  database: Database,
  step: Step,
  em: EntityManager = database.orm.em.fork(),
): Promise<void> {
  try {
    const here = await em.execute<{ name: string; schema: string }>(WHERE_AM_I, [], 'get');
    // The migrator creates the database that its configuration names, unless that one exists.
    em.config.set('dbName', here.name);
    em.config.set('migrations', {
      ...em.config.get('migrations'),
      tableName: `${step.set.schema ?? here.schema}.${step.set.table}`,
      migrationsList: [{ name: step.name, class: toMigration(database, step) }],
      allOrNothing: em.isInTransaction(),
      snapshot: false,
      silent: true,
      disableForeignKeys: false,
    });
    await new Migrator(em)[step.direction]({ migrations: [step.name], transaction: em.getTransactionContext() });
  } catch (error) {
    // The migrator wraps what a migration throws.
    throw classifyOrmError((error as Error).name === 'MigrationError' ? (error as Error).cause : error);
  }
}
