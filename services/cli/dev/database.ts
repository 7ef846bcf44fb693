import { Database } from '../../../shared/postgres/client/database.js';
import { withOwnConnection } from '../../../shared/postgres/client/pool.js';
import { belfryMigrations, outboxMigrations } from '../../../shared/postgres/migrate/files.js';
import { migrateUp } from '../../../shared/postgres/migrate/migrate.js';
import { encodeEvent } from '../../../shared/producer/encode.js';
import type { BelfryEvent } from '../../../shared/producer/event.js';
import { insertRows } from '../../../shared/producer/outbox.js';
import { Settings } from '../../../shared/runtime/settings.js';
import { pause } from '../../../shared/runtime/time.js';
import { COMMAND_DEADLINE_MS } from '../operator.js';

const DELIVERED_WITHIN_MS = 10_000;

async function withDatabase(DATABASE_URL: string, work: (database: Database) => Promise<void>): Promise<void> {
  const database = new Database(new Settings({ DATABASE_URL }), { deadlineMs: COMMAND_DEADLINE_MS });
  await work(database).finally(() => database.close());
}

/** Creates and migrates the database `belfry` on a private server, and returns its URL. */
export async function prepareDatabase(serverUrl: string): Promise<string> {
  // The URL overrides a PGSSLMODE that the user has set for other servers.
  const urlOf = (name: string): string => new URL(`/${name}?sslmode=disable`, serverUrl).href;
  await withOwnConnection({ connectionString: urlOf('postgres') }, async (client) => {
    const { rowCount } = await client.query(`SELECT FROM pg_database WHERE datname = 'belfry'`);
    if (!rowCount) await client.query('CREATE DATABASE belfry');
  });
  await withDatabase(urlOf('belfry'), (database) =>
    migrateUp(database, [outboxMigrations('public'), belfryMigrations()]),
  );
  return urlOf('belfry');
}

/** Publishes the sample once for each database, and waits until it is delivered. */
export async function loadSample(url: string, events: BelfryEvent[], stopping: AbortSignal): Promise<void> {
  await withDatabase(url, async (database) => {
    const [row] = await database.query(
      `SELECT shobj_description(oid, 'pg_database') AS note FROM pg_database WHERE datname = current_database()`,
    );
    if (row?.note || events.length === 0) return;
    await database.transaction(async (em) => {
      await insertRows(em, 'public', events.map(encodeEvent));
      await em.execute(`COMMENT ON DATABASE belfry IS 'Has the sample events of belfry dev'`);
    });
    const isWaiting = async (): Promise<boolean> => (await database.query('SELECT FROM tb_outbox_event')).length > 0;
    const deadline = performance.now() + DELIVERED_WITHIN_MS;
    while (!stopping.aborted && performance.now() < deadline && (await isWaiting())) await pause(25);
  });
}
