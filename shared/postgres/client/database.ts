import { hash } from 'node:crypto';
import type { EntityManager, MikroORM as Orm } from '@mikro-orm/postgresql';
import type pg from 'pg';
import type { Settings } from '../../runtime/settings.js';
import { ENTITIES } from '../entities/index.js';
import { MikroORM } from '../orm.js';
import { classify, classifyOrmError, DatabaseUnavailableError, isDataError, PreparedStatementError } from './errors.js';
import { closeIdleConnections, connectionOptions, createPool, type DatabaseSetting } from './pool.js';
import { applySettings, type Guard, queryWithSettings } from './transaction-settings.js';

export type { DatabaseSetting };

const DEFAULT_DEADLINE_MS = 10_000;
/** The server's share of a deadline. It ends the statement first, so that its own error is the one reported. */
const SERVER_SHARE = 0.95;

/** SQL text, or the result of `prepared`. */
export type Statement = string | { name?: string; text: string; fixedPlan?: boolean };

/** How long some work may take, including its wait for a connection. */
export interface Deadline {
  deadlineMs?: number;
}

/** How one statement is run. */
export interface QueryOptions extends Deadline {
  /** Runs first, in the same transaction and round trip. It gives no rows, and stops the statement by failing. */
  guard?: Guard;
}

/**
 * A statement that each connection parses and plans once. Use it only where that is measured to pay.
 * With `fixedPlan` it is never planned for its values, and never scans a table that has a fitting index.
 */
export function prepared(text: string, { fixedPlan = false } = {}): Statement {
  return { name: `belfry_${hash('sha1', text)}`, text, fixedPlan };
}

/**
 * One pool on one database. All work has a deadline, which ends it on the server as well, and a missed deadline is a
 * `DatabaseUnavailableError`. errors.ts lists the other errors.
 */
export class Database {
  readonly setting: DatabaseSetting;
  readonly orm: Orm;
  /** For the few checks and commands that need a connection of their own. */
  readonly connectionOptions: pg.ClientConfig;
  usesPreparedStatements: boolean;
  /** Called when a pooler refuses a named statement. */
  onPreparedStatementError: (() => void) | undefined;
  private readonly pool: pg.Pool;
  private readonly deadlineMs: number;

  constructor(settings: Settings, options: Deadline & { setting?: DatabaseSetting } = {}) {
    this.setting = options.setting ?? 'DATABASE_URL';
    this.deadlineMs = options.deadlineMs ?? DEFAULT_DEADLINE_MS;
    this.usesPreparedStatements = settings.get('DATABASE_PREPARED_STATEMENTS') === 'on';
    this.connectionOptions = connectionOptions(settings, this.setting);
    this.pool = createPool(this.connectionOptions, settings.get('DATABASE_POOL_SIZE'));
    this.orm = MikroORM.initSync({
      // MikroORM would drop `sslmode` from a `clientUrl`, so the driver gets the URL itself. It overrides this name.
      dbName: 'belfry',
      // Knex prints failed connections to the console; the caller gets them as errors.
      driverOptions: { connection: this.connectionOptions, log: { warn: () => undefined } },
      pool: { min: 0 },
      ensureDatabase: false,
      entities: ENTITIES,
    });
  }

  /** Runs one statement with bound values, as a transaction of its own. A `bigint` or a time comes back as a string. */
  query<Row extends pg.QueryResultRow>(
    statement: Statement,
    values: unknown[] = [],
    options?: QueryOptions,
  ): Promise<Row[]> {
    const { name, text, fixedPlan } = typeof statement === 'string' ? { text: statement } : statement;
    const config = {
      name: this.usesPreparedStatements ? name : undefined,
      text,
      values,
      fixedPlan,
      guard: options?.guard,
    };
    return this.withConnection(options, (client, timeoutMs) =>
      queryWithSettings<Row>(client, config, timeoutMs).catch((error) => {
        const classified = classify(error);
        if (classified instanceof PreparedStatementError) this.onPreparedStatementError?.();
        throw classified;
      }),
    );
  }

  /** Runs the work in one transaction of MikroORM, flushes and commits. The deadline is for all of it. */
  transaction<Result>(work: (em: EntityManager) => Promise<Result>, deadline?: Deadline): Promise<Result> {
    return this.withConnection(deadline, async (connection, timeoutMs) => {
      const em = this.orm.em.fork();
      const run = async (transaction: unknown): Promise<Result> => {
        await applySettings(connection, timeoutMs);
        em.setTransactionContext(transaction);
        const result = await work(em);
        await em.flush();
        return result;
      };
      // When the connection breaks, Knex reports its failed COMMIT or ROLLBACK with a plain Error.
      let broken: Error | undefined;
      const onBroken = (error: Error): void => {
        broken ??= error;
      };
      connection.on('error', onBroken);
      try {
        // MikroORM is lent a connection of the one pool, so that DATABASE_POOL_SIZE holds and a deadline can close it.
        return await em.getKnex().transaction(run, { connection });
      } catch (error) {
        throw broken ? classify(broken) : classifyOrmError(error);
      } finally {
        connection.off('error', onBroken);
      }
    });
  }

  /** As `transaction`, for work that changes nothing. */
  read<Result>(work: (em: EntityManager) => Promise<Result>, deadline?: Deadline): Promise<Result> {
    return this.transaction(async (em) => {
      await em.execute('SET TRANSACTION READ ONLY');
      return work(em);
    }, deadline);
  }

  /** Makes later statements go without a name. */
  stopPreparing(): void {
    this.usesPreparedStatements = false;
  }

  /** Makes later work connect anew, to whichever server the URL leads to by then. */
  reconnect(): void {
    closeIdleConnections(this.pool);
  }

  /** Waits for the work in flight, then closes every connection. */
  async close(): Promise<void> {
    await Promise.all([this.pool.end(), this.orm.close()]);
  }

  private async connect(): Promise<pg.PoolClient> {
    try {
      return await this.pool.connect();
    } catch (error) {
      throw classify(error);
    }
  }

  /** Lends a connection until the deadline, and tells the work how much of that time the server may take. */
  private async withConnection<Result>(
    { deadlineMs = this.deadlineMs }: Deadline = {},
    work: (client: pg.PoolClient, timeoutMs: number) => Promise<Result>,
  ): Promise<Result> {
    const endsAt = performance.now() + deadlineMs;
    let timer: NodeJS.Timeout | undefined;
    const expired = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        reject(new DatabaseUnavailableError(new Error(`timeout: no answer within ${deadlineMs} ms`)));
        // What silenced this connection has probably silenced those too, and each would cost another deadline.
        this.reconnect();
      }, deadlineMs);
    });
    const connecting = this.connect();
    let client: pg.PoolClient | undefined;
    try {
      client = await Promise.race([connecting, expired]);
      const timeoutMs = Math.max(1, Math.ceil((endsAt - performance.now()) * SERVER_SHARE));
      const result = await Promise.race([work(client, timeoutMs), expired]);
      client.release();
      return result;
    } catch (error) {
      // After anything but a data error, the connection may be silent or lead to a former primary, so it is closed.
      if (client) client.release(!isDataError(error));
      else connecting.then((late) => late.release()).catch(() => undefined);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}

/** What a statement needs of a database. */
export type Queryable = Pick<Database, 'query'>;

/** The setting that names the outbox's database. */
export function outboxSetting(settings: Settings): DatabaseSetting {
  return settings.optional('OUTBOX_DATABASE_URL') ? 'OUTBOX_DATABASE_URL' : 'DATABASE_URL';
}
