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
  /** Opens a transaction that runs the SQL, and returns the function that ends it. */
  hold(sql: string): Promise<() => void>;
  /** Creates a login with no privileges, and returns its name and this database's URL for it. */
  createLogin(): Promise<{ name: string; url: string }>;
  drop(): Promise<void>;
}

async function administer(serverUrl: string, statement: string): Promise<pg.QueryResult> {
  const client = new pg.Client(serverUrl);
  await client.connect();
  return client.query(statement).finally(() => client.end());
}

async function create(serverUrl: string, name: string, template = 'template0', encoding = 'UTF8'): Promise<string> {
  await administer(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template} ENCODING ${encoding}`);
  return new URL(`/${name}`, serverUrl).href;
}

async function migrate(url: string): Promise<void> {
  const { code, stderr } = await runCli(['migrate'], { env: { DATABASE_URL: url } });
  if (code !== 0) throw new Error(stderr);
}

/** Creates the migrated database that `createDatabase` clones. */
export async function createTemplate(serverUrl: string): Promise<void> {
  await migrate(await create(serverUrl, TEMPLATE));
}

async function hasTemplate(serverUrl: string): Promise<boolean> {
  return (await administer(serverUrl, `SELECT FROM pg_database WHERE datname = '${TEMPLATE}'`)).rowCount === 1;
}

/** A new database, on the shared PostgreSQL unless a private `server` is given. */
export async function createDatabase(
  options: { migrated?: boolean; server?: { url: string }; encoding?: string } = {},
): Promise<TestDatabase> {
  const { migrated = true, server } = options;
  const serverUrl = server?.url ?? fromSetup('BELFRY_TEST_POSTGRES');
  const name = `test_${randomBytes(8).toString('hex')}`;
  const isClone = migrated && (!server || (await hasTemplate(serverUrl)));
  const url = await create(serverUrl, name, isClone ? TEMPLATE : undefined, options.encoding);
  if (migrated && !isClone) await migrate(url);
  // Tests crash servers under idle connections.
  const pool = new pg.Pool({ connectionString: url }).on('error', () => undefined);
  const query: TestDatabase['query'] = async (text, values) => (await pool.query(text, values)).rows;
  // A clone would otherwise pass for the same outbox as every other.
  if (migrated) await query('UPDATE tb_outbox_identity SET id = gen_random_uuid()');
  const holds = new Set<() => void>();
  return {
    url,
    pool,
    query,
    async hold(sql) {
      const client = await pool.connect();
      const release = (): void => void (holds.delete(release) && client.release(true));
      holds.add(release);
      await client.query(`BEGIN; ${sql}`);
      return release;
    },
    async createLogin() {
      const login = `login_${randomBytes(8).toString('hex')}`;
      const loginUrl = Object.assign(new URL(url), { username: login });
      await query(`CREATE ROLE ${login} LOGIN PASSWORD '${loginUrl.password}'`);
      return { name: login, url: loginUrl.href };
    },
    async drop() {
      for (const release of holds) release();
      if (!pool.ending) await pool.end();
      // A private server may be stopped by now, and its data goes with the run.
      if (!server) await administer(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    },
  };
}
