import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../contract/errors.js';
import { pause } from '../../runtime/time.js';
import type { Database } from '../client/database.js';
import { classify, isDeadlock, isLockTimeout } from '../client/errors.js';
import { withOwnConnection } from '../client/pool.js';
import { NO_TRANSACTION_TIMEOUT } from '../client/transaction-settings.js';

/**
 * Every request for a table queues behind a migration that waits for it, so the wait is short. It is also below
 * PostgreSQL's `deadlock_timeout`, so that the migration gives way and a service does not.
 */
const TABLE_LOCK_TIMEOUT = '400ms';
const RETRY_MS = 1500;
const MIGRATION_DEADLINE_MS = 6 * 3600_000;

// A transaction's lock also works through a pooler. An index that is built concurrently waits for every snapshot, so
// the holder keeps none (READ COMMITTED), and one that waits for the lock gives its own up every second.
const TAKE_MIGRATOR_LOCK = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL statement_timeout = 0;
  SET LOCAL idle_in_transaction_session_timeout = 0;
  SELECT ${NO_TRANSACTION_TIMEOUT};
  SET LOCAL lock_timeout = '1s';
  SELECT pg_advisory_xact_lock(hashtext('belfry migrate'))`;

/** Repeats work for as long as it fails to get a lock. `onWait` is called after the first such failure. */
export async function retryOnLock<Result>(work: () => Promise<Result>, onWait: () => void): Promise<Result> {
  for (let tries = 0; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!isLockTimeout(error) && !isDeadlock(error)) throw error;
      if (tries === 0) onWait();
      await pause(RETRY_MS);
    }
  }
}

/** Throws a `UsageError` if the migrator's lock has ended with its connection. */
export type CheckLock = () => Promise<unknown>;

/** Runs the work while no other migrator runs. */
export function withMigratorLock<Result>(
  database: Database,
  work: (checkLock: CheckLock) => Promise<Result>,
  onWait: () => void,
): Promise<Result> {
  const tryOnce = (): Promise<Result> =>
    withOwnConnection(database.connectionOptions, async (client) => {
      await client.query(TAKE_MIGRATOR_LOCK).catch((error) => Promise.reject(classify(error)));
      const lost = `The migration lost its lock, since a connection to ${database.setting} was closed: run it again.`;
      return work(() => client.query('SELECT').catch(() => Promise.reject(new UsageError(lost))));
    });
  return retryOnLock(tryOnce, onWait);
}

/** A transaction that may run for hours, and that fails at once if it has to wait for a table. */
export function withShortLockWait(database: Database, work: (em: EntityManager) => Promise<unknown>): Promise<unknown> {
  const limited = async (em: EntityManager): Promise<unknown> => {
    await em.execute(`SET LOCAL lock_timeout = '${TABLE_LOCK_TIMEOUT}'`);
    return work(em);
  };
  return database.transaction(limited, { deadlineMs: MIGRATION_DEADLINE_MS });
}
