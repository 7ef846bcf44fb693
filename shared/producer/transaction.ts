import { UsageError } from '../contract/errors.js';

/** Runs one statement, with the placeholders `$1`, `$2` and `$3`, inside the business transaction. */
export type RunSql = (text: string, values: unknown[]) => PromiseLike<unknown>;

/** A `pg` `Client` or `PoolClient` after `BEGIN`. A `Pool` does not fit, having no `escapeIdentifier`. */
export interface PgClient {
  query(text: string, values: unknown[]): Promise<unknown>;
  escapeIdentifier(name: string): string;
}

/** A MikroORM 6 entity manager inside `transactional()` or after `begin()`. */
export interface EntityManager {
  getTransactionContext(): unknown;
}

/** The adapter for any other library: `{ run: (text, values) => trx.query(text, values) }`. */
export interface Adapter {
  run: RunSql;
}

/** The business transaction that an event shares its fate with. */
export type Transaction = PgClient | EntityManager | Adapter;

function hasMethod<Owner>(value: unknown, name: keyof Owner & string): value is Owner {
  return typeof Reflect.get(Object(value), name) === 'function';
}

function throughEntityManager(manager: EntityManager): RunSql {
  const knex = manager.getTransactionContext();
  if (!knex) throw new UsageError('The entity manager is outside a transaction: publish inside em.transactional().');
  if (!hasMethod<{ raw: RunSql }>(knex, 'raw')) {
    throw new UsageError('This entity manager is not from MikroORM 6 on PostgreSQL: pass an adapter, { run }.');
  }
  // `em.execute` would write the values into the SQL, and so into logs and errors. Its Knex transaction binds them.
  return (text, values) => knex.raw(text.replace(/\$\d/g, '?'), values);
}

/** How to run a statement in a transaction. It refuses what would run the statement on some other connection. */
export function runnerOf(tx: Transaction): RunSql {
  if (hasMethod<PgClient>(tx, 'escapeIdentifier')) return (text, values) => tx.query(text, values);
  if (hasMethod<EntityManager>(tx, 'getTransactionContext')) return throughEntityManager(tx);
  if (hasMethod<Adapter>(tx, 'run')) return (text, values) => tx.run(text, values);
  throw new UsageError(
    'Publishing needs the business transaction: a pg client (a pool would commit the event on its own), ' +
      'a MikroORM entity manager, or an adapter, { run }.',
  );
}
