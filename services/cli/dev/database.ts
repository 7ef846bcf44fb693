import type { Database } from '../../../shared/database/database.js';
import { migrateUp } from '../../../shared/database/migrate.js';
import { belfryMigrations, outboxMigrations } from '../../../shared/database/migration-files.js';
import { Settings } from '../../../shared/runtime/settings.js';
import { withDatabase } from '../operator.js';

async function createIfMissing(database: Database): Promise<void> {
  const found = await database.query(`SELECT FROM pg_database WHERE datname = 'belfry'`);
  if (found.length === 0) await database.query('CREATE DATABASE belfry');
}

/** Creates and migrates the database `belfry` on a private server, and returns its URL. */
export async function prepareDatabase(serverUrl: string): Promise<string> {
  // The URL overrides a PGSSLMODE that the user has set for other servers.
  const urlOf = (name: string): string => new URL(`/${name}?sslmode=disable`, serverUrl).href;
  const on = (name: string, work: (database: Database) => Promise<unknown>): Promise<unknown> =>
    withDatabase(new Settings({ DATABASE_URL: urlOf(name) }), 'DATABASE_URL', work);
  await on('postgres', createIfMissing);
  await on('belfry', (database) => migrateUp(database, [outboxMigrations('public'), belfryMigrations()]));
  return urlOf('belfry');
}
