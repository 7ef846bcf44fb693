import type { Database } from './database.js';
import { classify, MissingGrantError, ReadOnlyError } from './errors.js';
import { withOwnConnection } from './pool.js';

/** A probe must answer before Kubernetes or a load balancer gives it up. */
const PROBE_DEADLINE_MS = 3000;
/** Two would do for an idle pooler. A busy one may give each client another connection. */
const POOLER_PROBES = 5;

type Privilege = 'SELECT' | 'INSERT' | 'UPDATE' | 'DELETE' | `UPDATE (${string})`;

/** The privileges that a service needs, by table. A name is read as SQL reads it, so it may have a schema. */
export type Privileges = Record<string, readonly Privilege[]>;

/** What a service needs of its database, besides an answer. */
export interface Needs {
  /** With this, the database must be a writable primary, and the login must have these privileges. */
  writes?: Privileges;
  /** Whether the service runs `prepared` statements. */
  prepared?: boolean;
}

// Unless one column is named, a grant on any counts: the statement that needs another column then reports it.
const READ_ACCESS = `
  SELECT current_user AS login, current_setting('transaction_read_only')::boolean AS read_only,
    ARRAY(
      SELECT privilege || ' on ' || name FROM unnest($1::text[], $2::text[]) AS needed (name, privilege)
      WHERE NOT CASE WHEN privilege = 'DELETE' THEN has_table_privilege(name, privilege)
        WHEN privilege LIKE 'UPDATE (%' THEN has_column_privilege(name, substring(privilege FROM '[(](.*)[)]'), 'UPDATE')
        ELSE has_any_column_privilege(name, privilege) END
    ) AS missing`;

interface Access {
  login: string;
  read_only: boolean;
  missing: string[];
}

async function checkAccess(database: Database, writes: Privileges | undefined): Promise<void> {
  const needed = Object.entries(writes ?? {}).flatMap(([table, list]) =>
    list.map((privilege) => ({ table, privilege })),
  );
  const values = [needed.map(({ table }) => table), needed.map(({ privilege }) => privilege)];
  const [access] = await database.query<Access>(READ_ACCESS, values, { deadlineMs: PROBE_DEADLINE_MS });
  if (writes && access?.read_only) {
    // Probes would keep this connection open for good, also once the URL leads to a primary again.
    database.reconnect();
    throw new ReadOnlyError(
      new Error(`${database.setting} leads to a replica, or default_transaction_read_only is on`),
    );
  }
  if (access?.missing.length)
    throw new MissingGrantError(new Error(`${access.login} needs ${access.missing.join(', ')}`));
}

/** A pooler that does not track named statements soon gives a client a connection that already has the name. */
async function checkPreparedStatements(database: Database): Promise<void> {
  const options = { ...database.connectionOptions, query_timeout: PROBE_DEADLINE_MS };
  for (let clients = 0; clients < POOLER_PROBES; clients++) {
    await withOwnConnection(options, (client) =>
      client.query({ name: 'belfry_probe', text: 'SELECT 1' }).catch((error) => Promise.reject(classify(error))),
    );
  }
}

/** Returns a check that throws the reason why the service could not do its work in this database now. */
export function createReadinessCheck(database: Database, { writes, prepared = false }: Needs): () => Promise<void> {
  // This costs new connections, so it is checked at the start and after a refusal, until it passes.
  let doubtPooler = prepared && database.usesPreparedStatements;
  database.onPreparedStatementError ??= () => {
    doubtPooler = true;
  };
  return async () => {
    await checkAccess(database, writes);
    if (!doubtPooler) return;
    await checkPreparedStatements(database);
    doubtPooler = false;
  };
}
