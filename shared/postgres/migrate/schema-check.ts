import { UsageError } from '../../contract/errors.js';
import { Retrier } from '../../runtime/loop.js';
import type { ServiceContext } from '../../runtime/service.js';
import { blameSetting } from '../client/connection-advice.js';
import type { Database } from '../client/database.js';
import { DatabaseUnavailableError, isMissingTable } from '../client/errors.js';
import { createReadinessCheck, type Needs } from '../client/readiness.js';
import { belfryMigrations, type MigrationSet, recordTable } from './files.js';

/** These hold any text. SQL_ASCII converts nothing, so it gives back the UTF-8 that it was given. */
const USABLE_ENCODINGS = ['UTF8', 'SQL_ASCII'];

/** Throws a `UsageError` if the set's tables must hold any text, and the database cannot. */
export async function checkEncoding(database: Database, set: MigrationSet): Promise<void> {
  if (!set.needsUnicode) return;
  const [{ encoding = '' } = {}] = await database.query<{ encoding: string }>(
    'SELECT getdatabaseencoding() AS encoding',
  );
  if (USABLE_ENCODINGS.includes(encoding)) return;
  throw new UsageError(
    `The database in ${database.setting} has the encoding ${encoding}, and Belfry needs UTF8. Give it one made with ` +
      `"CREATE DATABASE belfry ENCODING 'UTF8' TEMPLATE template0"; an outbox can stay here, as OUTBOX_DATABASE_URL.`,
  );
}

/** The names of the set's migrations that have run, also those of a newer release. */
export async function readApplied(database: Database, set: MigrationSet): Promise<string[]> {
  try {
    const rows = await database.query<{ name: string }>(`SELECT name FROM ${recordTable(set)} ORDER BY name`);
    return rows.map(({ name }) => name);
  } catch (error) {
    if (isMissingTable(error)) return [];
    throw blameSetting(database, error);
  }
}

/** Throws a `UsageError` unless every migration of the set has run. A newer schema passes, for rolling upgrades. */
export async function checkSchema(database: Database, set: MigrationSet = belfryMigrations()): Promise<void> {
  const applied = await readApplied(database, set);
  await checkEncoding(database, set);
  const missing = set.files.find(({ name }) => !applied.includes(name));
  if (missing) {
    throw new UsageError(`The schema in ${database.setting} is not migrated (${missing.name}): run "${set.command}".`);
  }
}

/** Waits until the database answers, checks its schema, and from then on makes readiness depend on it. */
export async function waitForSchema(
  context: ServiceContext,
  database: Database,
  { set, ...needs }: Needs & { set?: MigrationSet } = {},
): Promise<void> {
  context.readyWhen(database.setting, createReadinessCheck(database, needs));
  const canRetry = (error: unknown): boolean => error instanceof DatabaseUnavailableError;
  await new Retrier(context, `reaching ${database.setting}`).persist(() => checkSchema(database, set), canRetry);
  context.stopping.throwIfAborted();
}
