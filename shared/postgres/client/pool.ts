import pg from 'pg';
import { UsageError } from '../../contract/errors.js';
import type { Settings } from '../../runtime/settings.js';
import { classify } from './errors.js';

/** The settings that can name a database. */
export type DatabaseSetting = 'DATABASE_URL' | 'OUTBOX_DATABASE_URL';

/** The longest wait for a new or a free connection. */
const CONNECT_TIMEOUT_MS = 5000;

/** What stands between a URL's login and its path. */
const HOSTS = /\/\/(?:.*@)?([^/?]*)/;

/** A statement gets the error of its connection, and the pool replaces an idle one that fails. */
const ignore = (): void => undefined;

/** Times stay text, as MikroORM expects. A `Date` would lose their microseconds. */
function timesAsText(): pg.CustomTypesConfig {
  const { DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL } = pg.types.builtins;
  const types = new pg.TypeOverrides();
  for (const type of [DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL]) types.setTypeParser(type, (text) => text);
  return types;
}

/** Reads a database's URL as psql would, or throws a `UsageError` that says what the driver cannot take. */
function readUrl(settings: Settings, setting: DatabaseSetting): string {
  const url = settings.get(setting);
  const [address = '', query] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const hosts = parameters.get('host') ?? url.match(HOSTS)?.[1];
  if (hosts?.includes(',')) {
    throw new UsageError(
      `${setting} names several hosts, and the driver takes one: use a name that leads to the primary.`,
    );
  }
  if (!URL.canParse(url.replace('@/', '@localhost/'))) {
    throw new UsageError(`${setting} is not a valid URL; special characters in a password need percent-encoding.`);
  }
  if (parameters.get('sslrootcert') !== 'system') return url;
  // The driver would take "system" for a file. Without one, it trusts the authorities that Node does.
  parameters.delete('sslrootcert');
  parameters.set('sslmode', 'verify-full');
  return `${address}?${parameters}`;
}

/** The driver's options for the database that a setting names. */
export function connectionOptions(settings: Settings, setting: DatabaseSetting): pg.ClientConfig {
  return {
    connectionString: readUrl(settings, setting),
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    application_name: 'belfry',
    types: timesAsText(),
  };
}

/** A pool that connects when it is first used, and closes a connection that has been idle for 10 s. */
export function createPool(options: pg.ClientConfig, size: number): pg.Pool {
  return new pg.Pool({ ...options, max: size, idleTimeoutMillis: 10_000 })
    .on('connect', (client) => client.on('error', ignore))
    .on('error', ignore);
}

/** Closes the connections that nothing is using, so that the next statement makes a new one. */
export function closeIdleConnections(pool: pg.Pool): void {
  for (let left = pool.idleCount; left > 0; left--) pool.connect((_error, client) => client?.release(true));
}

/** Runs work on a new connection outside the pool, and closes it afterwards. */
export async function withOwnConnection<Result>(
  options: pg.ClientConfig,
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  let client: pg.Client | undefined;
  try {
    // The constructor reads the URL's certificate files.
    client = new pg.Client(options).on('error', ignore);
    await client.connect();
  } catch (error) {
    void client?.end();
    throw classify(error);
  }
  return work(client).finally(() => void client.end());
}
