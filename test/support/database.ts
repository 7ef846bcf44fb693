import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { runCli } from './processes.js';
import { fromSetup } from './run.js';

const TEMPLATE = 'belfry_template';

/** A database of one test's own. */
export interface TestDatabase {
  url: string;
  pool: pg.Pool;
  query<Row extends pg.QueryResultRow = pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]>;
  drop(): Promise<void>;
}

async function administer(serverUrl: string, statement: string): Promise<void> {
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

async function create(serverUrl: string, name: string, template = 'template0'): Promise<string> {
  await administer(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  return new URL(`/${name}`, serverUrl).href;
}

async function migrate(url: string): Promise<void> {
  const { code, stderr } = await runCli(['migrate'], { env: { DATABASE_URL: url } });
  if (code !== 0) throw new Error(stderr);
}

/** Creates the migrated database that `createDatabase` clones. */
export async function createTemplate(): Promise<void> {
  await migrate(await create(fromSetup('BELFRY_TEST_POSTGRES'), TEMPLATE));
}

/** A new database, on the shared PostgreSQL unless a private `server` is given. */
export async function createDatabase(
  options: { migrated?: boolean; server?: { url: string } } = {},
): Promise<TestDatabase> {
  const { migrated = true, server } = options;
  const serverUrl = server?.url ?? fromSetup('BELFRY_TEST_POSTGRES');
  const name = `test_${randomBytes(8).toString('hex')}`;
  const url = await create(serverUrl, name, migrated && !server ? TEMPLATE : undefined);
  if (migrated && server) await migrate(url);
  // Tests crash servers under idle connections.
  const pool = new pg.Pool({ connectionString: url }).on('error', () => undefined);
  const query: TestDatabase['query'] = async (text, values) => (await pool.query(text, values)).rows;
  // A clone would otherwise pass for the same outbox as every other.
  if (migrated) await query('UPDATE tb_outbox_identity SET id = gen_random_uuid()');
  return {
    url,
    pool,
    query,
    async drop() {
      if (!pool.ending) await pool.end();
      // A private server may be stopped by now, and its data goes with the run.
      if (!server) await administer(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    },
  };
}
