import { UsageError } from '../contract/errors.js';

/** Runs one statement, with the placeholders `$1`, `$2` and `$3`, inside the business transaction. */
export type RunSql = (text: string, values: unknown[]) => PromiseLike<unknown>;

/** A `pg` `Client` or `PoolClient` after `BEGIN`. A `Pool` does not fit, having no `escapeIdentifier`. */
export interface PgClient {
  query(text: string, values: unknown[]): Promise<unknown>;
  escapeIdentifier(name: string): string;
}

/** A MikroORM 6 or 7 entity manager inside `transactional()` or after `begin()`. */
export interface EntityManager {
  getTransactionContext(): unknown;
}

/** What Drizzle's `db.transaction()` gives its callback. The database itself does not fit, having no `rollback`. */
export interface DrizzleTransaction {
  _: { session: DrizzleSession };
  rollback(): unknown;
}

interface DrizzleSession {
  prepareQuery(
    query: { sql: string; params: unknown[] },
    fields: undefined,
    name: undefined,
    rowsAsArrays: false,
  ): { execute(): Promise<unknown> };
}

/** What Kysely's `db.transaction().execute()` gives its callback, or what `db.startTransaction()` starts. */
export interface KyselyTransaction {
  isTransaction: true;
  executeQuery(query: { sql: string; parameters: readonly unknown[] } | { compile(): unknown }): Promise<unknown>;
}

/** What `sql.begin()` of postgres.js gives its callback. The pool does not fit, having no `savepoint`. */
export interface PostgresJsTransaction {
  unsafe(text: string, values: never[]): PromiseLike<unknown>;
  savepoint: unknown;
}

/** The adapter for any other library: `{ run: (text, values) => trx.query(text, values) }`. */
export interface Adapter {
  run: RunSql;
}

/** The business transaction that an event shares its fate with. */
export type Transaction =
  PgClient | EntityManager | DrizzleTransaction | KyselyTransaction | PostgresJsTransaction | Adapter;

function hasMethod<Owner>(value: unknown, name: keyof Owner & string): value is Owner {
  return typeof Reflect.get(Object(value), name) === 'function';
}

function outsideTransaction(what: string, call: string): UsageError {
  return new UsageError(`${what} is outside a transaction: publish inside ${call}.`);
}

function throughEntityManager(manager: EntityManager): RunSql {
  const context = manager.getTransactionContext();
  if (!context) throw outsideTransaction('The entity manager', 'em.transactional()');
  // `em.execute` would write the values into the SQL, and so into logs and errors. The transaction under it binds
  // them: Kysely's in MikroORM 7, and Knex's in 6.
  if (hasMethod<KyselyTransaction>(context, 'executeQuery')) return throughKysely(context);
  if (hasMethod<{ raw: RunSql }>(context, 'raw'))
    return (text, values) => context.raw(text.replace(/\$\d/g, '?'), values);
  throw new UsageError('This entity manager is not from MikroORM 6 or 7 on PostgreSQL: pass an adapter, { run }.');
}

/** Writes each array as PostgreSQL's array literal. With `fetch_types: false`, postgres.js 3 cannot do so itself. */
function withArraysAsText(values: unknown[]): unknown[] {
  const quote = (item: string | null): string => (item === null ? 'NULL' : `"${item.replace(/["\\]/g, '\\$&')}"`);
  return values.map((value) => (Array.isArray(value) ? `{${value.map(quote).join()}}` : value));
}

function isDrizzle(value: unknown): value is DrizzleTransaction {
  return hasMethod<DrizzleSession>(Object(value)._?.session, 'prepareQuery');
}

function throughDrizzle(tx: DrizzleTransaction): RunSql {
  if (!('rollback' in tx)) throw outsideTransaction('The Drizzle database', 'db.transaction()');
  // `tx.execute` binds values only through Drizzle's `sql` tag, which this package does not import.
  return (sql, values) =>
    tx._.session.prepareQuery({ sql, params: withArraysAsText(values) }, undefined, undefined, false).execute();
}

function throughKysely(tx: KyselyTransaction): RunSql {
  if (!tx.isTransaction) throw outsideTransaction('The Kysely instance', 'db.transaction().execute()');
  return (sql, parameters) => {
    // The same object as Kysely's `CompiledQuery.raw` makes.
    const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] };
    const compiled = { sql, parameters, query, queryId: { queryId: 'belfry' } };
    return tx.executeQuery(compiled);
  };
}

function throughPostgresJs(tx: PostgresJsTransaction): RunSql {
  if (!tx.savepoint) throw outsideTransaction('The postgres.js client', 'sql.begin()');
  // `unsafe` takes the SQL as a string. It still binds the values, whose type depends on the client's own options.
  return (text, values) => tx.unsafe(text, withArraysAsText(values) as never[]);
}

/** How to run a statement in a transaction. It refuses what would run the statement on some other connection. */
export function runnerOf(tx: Transaction): RunSql {
  if (hasMethod<PgClient>(tx, 'escapeIdentifier')) return (text, values) => tx.query(text, values);
  if (hasMethod<EntityManager>(tx, 'getTransactionContext')) return throughEntityManager(tx);
  if (isDrizzle(tx)) return throughDrizzle(tx);
  if (hasMethod<KyselyTransaction>(tx, 'executeQuery')) return throughKysely(tx);
  if (hasMethod<PostgresJsTransaction>(tx, 'unsafe')) return throughPostgresJs(tx);
  if (hasMethod<Adapter>(tx, 'run')) return (text, values) => tx.run(text, values);
  throw new UsageError(
    'Publishing needs the business transaction: a pg client (a pool would commit the event on its own), ' +
      'a MikroORM entity manager, a Drizzle, Kysely or postgres.js transaction, or an adapter, { run }.',
  );
}
