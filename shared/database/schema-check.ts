import { UsageError } from '../contract/errors.js';
import type { ServiceContext } from '../runtime/service.js';
import { pause } from '../runtime/time.js';
import type { Database } from './database.js';
import { DatabaseUnavailableError, isMissingTable } from './errors.js';
import { belfryMigrations, type MigrationSet, recordTable } from './migration-files.js';
import { createReadinessCheck, type Needs } from './readiness.js';

// A refused login, a database that does not exist, missing privileges, or a certificate that is not trusted.
const MISCONFIGURED = /^(28|3D|42501)|CERT|SIGNATURE/;

/** Turns a failure that waiting will not mend into a `UsageError` that names the database's setting. */
export function blameSetting(database: Database, error: unknown): unknown {
  if (!(error instanceof DatabaseUnavailableError)) return error;
  const { code, message, syscall } = error.cause as NodeJS.ErrnoException;
  // The driver opens the URL's certificate files itself.
  const wrong = MISCONFIGURED.test(code ?? '') || syscall === 'open' || /does not support SSL/.test(message);
  return wrong ? new UsageError(`${database.setting} does not work: ${message}.`) : error;
}

/** Throws a `UsageError` unless every migration of the set has run. A newer schema passes, for rolling upgrades. */
export async function checkSchema(database: Database, set: MigrationSet = belfryMigrations()): Promise<void> {
  const applied = await database.query<{ name: string }>(`SELECT name FROM ${recordTable(set)}`).catch((error) => {
    if (isMissingTable(error)) return [];
    throw blameSetting(database, error);
  });
  const missing = set.files.find((file) => !applied.some((row) => row.name === file.name));
  if (missing) {
    throw new UsageError(`The schema in ${database.setting} is not migrated (${missing.name}): run "${set.command}".`);
  }
}

/** Waits until the database answers, checks its schema, and from then on makes readiness depend on it. */
export async function waitForSchema(
  context: ServiceContext,
  database: Database,
  options: (Needs & { set?: MigrationSet }) | MigrationSet = {},
): Promise<void> {
  const { set, ...needs } = 'files' in options ? { set: options } : options;
  context.readyWhen(database.setting, createReadinessCheck(database, needs));
  for (let tries = 0; ; tries++) {
    context.stopping.throwIfAborted();
    try {
      return await checkSchema(database, set);
    } catch (err) {
      if (!(err instanceof DatabaseUnavailableError)) throw err;
      if (tries % 60 === 0) context.log.warn({ err }, `waiting for ${database.setting}`);
      await pause(500, context.stopping);
    }
  }
}
