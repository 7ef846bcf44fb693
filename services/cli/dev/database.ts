import { Database } from '../../../shared/postgres/client/database.js';
import { withOwnConnection } from '../../../shared/postgres/client/pool.js';
import { belfryMigrations, outboxMigrations } from '../../../shared/postgres/migrate/files.js';
import { migrateUp } from '../../../shared/postgres/migrate/migrate.js';
import { Settings } from '../../../shared/runtime/settings.js';
import { COMMAND_DEADLINE_MS } from '../operator.js';

/** Opens the run's database for some work, and closes it afterwards. */
export async function withDatabase(settings: Settings, work: (database: Database) => Promise<void>): Promise<void> {
  const database = new Database(settings, { deadlineMs: COMMAND_DEADLINE_MS });
  await work(database).finally(() => database.close());
}

/** Creates and migrates the database `belfry` on a private server, and returns its URL. */
export async function prepareDatabase(serverUrl: string): Promise<string> {
  // The URL overrides a PGSSLMODE that the user has set for other servers.
  const urlOf = (name: string): string => new URL(`/${name}?sslmode=disable`, serverUrl).href;
  await withOwnConnection({ connectionString: urlOf('postgres') }, async (client) => {
    const { rowCount } = await client.query(`SELECT FROM pg_database WHERE datname = 'belfry'`);
    if (!rowCount) await client.query('CREATE DATABASE belfry');
  });
  await withDatabase(new Settings({ DATABASE_URL: urlOf('belfry') }), (database) =>
    migrateUp(database, [outboxMigrations('public'), belfryMigrations()]),
  );
  return urlOf('belfry');
}
