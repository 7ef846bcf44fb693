import pg from 'pg';

/** However long the deadline, this is the longest wait for a lock, and the longest pause inside a transaction. */
const MAX_WAIT_MS = 15_000;

/** SQL: turns off the limit on a whole transaction, which PostgreSQL has from version 17 on. It ends the connection. */
export const NO_TRANSACTION_TIMEOUT = `
  CASE WHEN current_setting('transaction_timeout', true) <> '0' THEN set_config('transaction_timeout', '0', true) ELSE '' END`;

/** These replace the login's own settings. They last for one transaction, so none reaches another client of a pooler. */
const TRANSACTION_SETTINGS = {
  name: 'belfry_set_transaction',
  text: `
    -- The server ends a statement that its client has given up, and a transaction whose client is frozen.
    SELECT WHERE set_config('statement_timeout', $1, true)
      || set_config('lock_timeout', $2, true)
      || set_config('idle_in_transaction_session_timeout', $2, true)
      || ${NO_TRANSACTION_TIMEOUT}
      -- A commit is on disk before anything is acknowledged. Every value but "off" makes sure of that.
      || CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END
      -- The planner overrates the cost of sub-selects on large tables, and then compiles for 0.3 to 2 s.
      || set_config('jit', 'off', true)
      -- Values come as text, which is read in the default formats.
      || set_config('DateStyle', 'ISO', true)
      || set_config('IntervalStyle', 'postgres', true)
      || set_config('bytea_output', 'hex', true)
      || set_config('extra_float_digits', '1', true) IS NULL`,
};

/** Also keeps a statement on one plan that uses the indexes, even if it is made while the tables are still small. */
const FIXED_PLAN_SETTINGS = {
  name: 'belfry_set_transaction_and_plan',
  text: `${TRANSACTION_SETTINGS.text}
      OR set_config('plan_cache_mode', 'force_generic_plan', true) || set_config('enable_seqscan', 'off', true)
      -- A bitmap has no order, so it would read a whole queue to find its first rows.
      || set_config('enable_bitmapscan', 'off', true) IS NULL`,
};

/** A statement that checks whether another may run. */
export interface Guard {
  name: string;
  text: string;
  values: string[];
}

/** A statement with its values. */
export interface StatementConfig extends pg.QueryConfig {
  fixedPlan?: boolean;
  guard?: Guard;
}

function limitValues(timeoutMs: number): string[] {
  return [String(timeoutMs), String(Math.min(timeoutMs, MAX_WAIT_MS))];
}

/** Applies the settings to the rest of the client's open transaction. */
export async function applySettings(client: pg.ClientBase, timeoutMs: number): Promise<void> {
  await client.query(TRANSACTION_SETTINGS.text, limitValues(timeoutMs));
}

/** The names of the statements above that each connection has prepared. */
const preparedNames = new WeakMap<pg.Connection, Set<string>>();

/** A custom query (a `Submittable` of pg) that sends the settings, any guard and the statement before one Sync message. */
class QueryWithSettings extends pg.Query {
  constructor(
    private readonly config: StatementConfig,
    private readonly timeoutMs: number,
  ) {
    super({ ...config, queryMode: 'extended' } as pg.QueryConfig);
  }

  override submit = (connection: pg.Connection): void => {
    const settings = this.config.fixedPlan ? FIXED_PLAN_SETTINGS : TRANSACTION_SETTINGS;
    const { guard } = this.config;
    connection.stream.cork();
    this.sendAhead(connection, settings, limitValues(this.timeoutMs));
    if (guard) this.sendAhead(connection, guard, guard.values);
    pg.Query.prototype.submit.call(this, connection);
    connection.stream.uncork();
  };

  /** Sends a statement that gives no rows. It is prepared if the main one is. */
  private sendAhead(connection: pg.Connection, statement: { name: string; text: string }, values: string[]): void {
    const name = this.config.name ? statement.name : '';
    const known = preparedNames.get(connection) ?? new Set();
    if (!known.has(name)) connection.parse({ name, text: statement.text, types: [] }, true);
    if (name) preparedNames.set(connection, known.add(name));
    connection.bind({ statement: name, values }, true);
    connection.execute({}, true);
  }
}

/**
 * Runs one statement under the settings. Everything before a Sync message is one transaction, so this takes one round
 * trip where BEGIN, SET LOCAL and COMMIT would take four, and the server commits without waiting for the client.
 */
export function queryWithSettings<Row>(
  client: pg.ClientBase,
  config: StatementConfig,
  timeoutMs: number,
): Promise<Row[]> {
  return new Promise((resolve, reject) => {
    const rows: Row[] = [];
    client
      .query(new QueryWithSettings(config, timeoutMs))
      .on('row', (row) => rows.push(row))
      .on('end', () => resolve(rows))
      .on('error', reject);
  });
}
