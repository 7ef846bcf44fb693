import { Database, type DatabaseSetting } from '../../shared/postgres/client/database.js';
import type { MigrationSet } from '../../shared/postgres/migrate/files.js';
import { checkSchema } from '../../shared/postgres/migrate/schema-check.js';
import type { Settings } from '../../shared/runtime/settings.js';

/** An operator's command may read or change millions of rows, and can be interrupted. */
const COMMAND_DEADLINE_MS = 10 * 60_000;

/** Opens a database for one command, and closes it afterwards. */
export async function withDatabase<Result>(
  settings: Settings,
  setting: DatabaseSetting,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = new Database(settings, { setting, deadlineMs: COMMAND_DEADLINE_MS });
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}

/** As `withDatabase`, once the schema is known to be migrated: Belfry's own, unless a set is given. */
export function withSchema<Result>(
  settings: Settings,
  work: (database: Database) => Promise<Result>,
  setting: DatabaseSetting = 'DATABASE_URL',
  set?: MigrationSet,
): Promise<Result> {
  return withDatabase(settings, setting, async (database) => {
    await checkSchema(database, set);
    return work(database);
  });
}
