import { MigrationStorage } from '@mikro-orm/migrations';
import type { EntityManager } from '@mikro-orm/postgresql';
import type pg from 'pg';
import type { Database } from '../client/database.js';
import { classify, isCancelled, isTransactionTimeout } from '../client/errors.js';
import { withOwnConnection } from '../client/pool.js';
import { type MigrationSet, runsOutsideTransaction, splitStatements } from './files.js';
import { withShortLockWait } from './locks.js';

/** One migration, to apply or to revert. */
export interface Step {
  set: MigrationSet;
  name: string;
  direction: 'up' | 'down';
  sql: string;
}

const DEFAULT_SCHEMA = "SELECT coalesce(current_schema(), 'public') AS schema";
const CREATED_INDEX = /INDEX CONCURRENTLY IF NOT EXISTS (\w+)\s+ON (?:ONLY )?("[^"]+"\.)?/;
const INVALID_INDEX = 'SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND NOT indisvalid';
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** An interrupted build leaves an invalid index, which IF NOT EXISTS would take for a finished one. */
async function dropIfInvalid(client: pg.Client, statement: string): Promise<void> {
  const [, name, schema = ''] = statement.match(CREATED_INDEX) ?? [];
  if (!name) return;
  const { rowCount } = await client.query(INVALID_INDEX, [schema + name]);
  if (rowCount) await client.query(`DROP INDEX CONCURRENTLY IF EXISTS ${schema}${name}`);
}

/** It needs no `lock_timeout`: while it waits, it holds up neither reads nor writes. */
async function runConcurrently(connection: pg.ClientConfig, statement: string): Promise<void> {
  try {
    await withOwnConnection(connection, (client) =>
      dropIfInvalid(client, statement)
        .then(() => client.query(statement))
        .catch((error) => Promise.reject(classify(error))),
    );
  } catch (error) {
    // Outside a transaction, only a start-up option lifts the login's own limit without touching a pooler's other
    // clients. PgBouncer refuses such options, so each is sent only once it is known to be needed.
    if (isCancelled(error) && !connection.statement_timeout) {
      return runConcurrently({ ...connection, statement_timeout: LONGEST_TIMEOUT_MS }, statement);
    }
    if (isTransactionTimeout(error) && !connection.options) {
      return runConcurrently({ ...connection, options: '-c transaction_timeout=0' }, statement);
    }
    throw error;
  }
}

/** Has MikroORM record the step in the transaction of `em`. It first creates the set's schema and table if need be. */
async function record(em: EntityManager, { set, name, direction }: Step): Promise<void> {
  const schema = set.schema ?? (await em.execute<{ schema: string }>(DEFAULT_SCHEMA, [], 'get')).schema;
  const storage = new MigrationStorage(em.getDriver(), { tableName: `${schema}.${set.table}` });
  storage.setMasterMigration(em.getTransactionContext());
  await storage.ensureTable();
  const migration = { name, context: undefined };
  await (direction === 'up' ? storage.logMigration(migration) : storage.unlogMigration(migration));
}

/** Runs a `-- no transaction` step one statement at a time, and records it once all have run. */
async function runOutsideTransaction(database: Database, step: Step): Promise<void> {
  for (const statement of splitStatements(step.sql)) {
    if (/\bCONCURRENTLY\b/.test(statement)) await runConcurrently(database.connectionOptions, statement);
    else await withShortLockWait(database, (em) => em.execute(statement));
  }
  await withShortLockWait(database, (em) => record(em, step));
}

/** Runs and records the steps in one transaction. A `-- no transaction` step must come alone. */
export async function runSteps(database: Database, steps: [Step, ...Step[]]): Promise<void> {
  if (runsOutsideTransaction(steps[0].sql)) return runOutsideTransaction(database, steps[0]);
  await withShortLockWait(database, async (em) => {
    for (const step of steps) {
      await record(em, step);
      await em.execute(step.sql);
    }
  });
}
