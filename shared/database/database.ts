import { MikroORM } from '@mikro-orm/postgresql';
import type pg from 'pg';
import { UsageError } from '../contract/errors.js';
import type { Settings } from '../runtime/settings.js';
import { ENTITIES } from './entities.js';
import { DatabaseUnavailableError, isDataError } from './errors.js';
import { Watchdog, type Watched } from './watchdog.js';

/** SQL text. A `name` prepares it once for each connection; give one only where that is measured to pay. */
export type Statement = string | { name: string; text: string };

/** The settings that can name a database. */
export type DatabaseSetting = 'DATABASE_URL' | 'OUTBOX_DATABASE_URL';

interface Pool {
  acquireConnection(): Promise<pg.Client>;
  releaseConnection(client: pg.Client): Promise<void>;
}

/** Ends any wait on the connection, and marks it so that the pool never lends it again. */
function discard(client: pg.Client): void {
  Object.assign(client, { __knex__disposed: true }).connection.stream.destroy();
}

/** One pool on one database. It connects when first used. */
export class Database {
  readonly orm: MikroORM;
  private readonly pool: Pool;
  private readonly watchdog: Watchdog;

  constructor(
    settings: Settings,
    readonly setting: DatabaseSetting = 'DATABASE_URL',
  ) {
    const connectionString = settings.get(setting);
    if (!URL.canParse(connectionString.replace('@/', '@localhost/'))) {
      throw new UsageError(`${setting} is not a valid URL; special characters in a password need percent-encoding.`);
    }
    this.orm = MikroORM.initSync({
      // MikroORM would drop `sslmode` from a `clientUrl`, so the driver gets the URL itself. It overrides this name.
      dbName: 'belfry',
      driverOptions: {
        connection: { connectionString, connectionTimeoutMillis: 3000, keepAlive: true, application_name: 'belfry' },
        // Knex prints failed connections to the console; the caller gets them as errors.
        log: { warn: () => undefined },
      },
      pool: { min: 0, max: settings.get('DATABASE_POOL_SIZE') },
      ensureDatabase: false,
      entities: ENTITIES,
    });
    this.pool = this.orm.em.getConnection().getKnex().client;
    this.watchdog = new Watchdog(connectionString);
  }

  /**
   * Runs one statement, as a transaction of its own, with bound values. It throws the server's error if the values
   * were refused, and otherwise a `DatabaseUnavailableError`: within 5 s if the server or the connection is silent,
   * and never because a statement is merely slow. A `bigint` or a time comes back as a string.
   */
  query<Row extends pg.QueryResultRow>(statement: Statement, values: unknown[] = []): Promise<Row[]> {
    const config = typeof statement === 'string' ? { text: statement, values } : { ...statement, values };
    return new Promise((resolve, reject) => {
      const watched: Watched = { text: config.text, sentAt: undefined };
      let client: pg.Client | undefined;
      let failed = false;
      const fail = (error: unknown): void => {
        failed = true;
        const refused = isDataError(error);
        if (client && !refused) discard(client);
        reject(refused ? error : new DatabaseUnavailableError(error));
      };
      const unwatch = this.watchdog.watch(watched, fail);
      const run = async (): Promise<void> => {
        try {
          client = await this.pool.acquireConnection();
          if (failed) return;
          watched.sentAt = performance.now();
          resolve((await client.query<Row>(config)).rows);
        } catch (error) {
          fail(error);
        } finally {
          unwatch();
          if (client) void this.pool.releaseConnection(client);
        }
      };
      void run();
    });
  }

  /** Waits for the statements in flight, then closes every connection. */
  close(): Promise<void> {
    return this.orm.close();
  }
}

/** The setting that names the outbox's database. */
export function outboxSetting(settings: Settings): DatabaseSetting {
  return settings.optional('OUTBOX_DATABASE_URL') ? 'OUTBOX_DATABASE_URL' : 'DATABASE_URL';
}
