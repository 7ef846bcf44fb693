import type pg from 'pg';
import type { Database } from '../client/database.js';
import { classify, isCancelled } from '../client/errors.js';
import { withOwnConnection } from '../client/pool.js';
import { splitStatements } from './files.js';
import { withShortLockWait } from './locks.js';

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
async function runConcurrently({ connectionOptions }: Database, statement: string): Promise<void> {
  const run = (options: pg.ClientConfig): Promise<unknown> =>
    withOwnConnection(options, (client) =>
      dropIfInvalid(client, statement)
        .then(() => client.query(statement))
        .catch((error) => Promise.reject(classify(error))),
    );
  try {
    await run(connectionOptions);
  } catch (error) {
    if (!isCancelled(error)) throw error;
    // Outside a transaction, only a start-up option lifts the role's own limit without touching a pooler's other
    // clients. PgBouncer refuses that option, so it is sent only once it is known to be needed.
    await run({ ...connectionOptions, statement_timeout: LONGEST_TIMEOUT_MS });
  }
}

/** Runs a `-- no transaction` migration, one statement at a time. */
export async function runStatements(database: Database, sql: string): Promise<void> {
  for (const statement of splitStatements(sql)) {
    if (/\bCONCURRENTLY\b/.test(statement)) await runConcurrently(database, statement);
    else await withShortLockWait(database, (em) => em.execute(statement));
  }
}
