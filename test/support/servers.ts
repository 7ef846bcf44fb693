import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as nats from '../../shared/local-servers/nats.js';
import * as postgres from '../../shared/local-servers/postgres.js';
import type { LocalServer } from '../../shared/local-servers/server.js';
import { tempFolder } from './run.js';

export { freePort } from '../../shared/local-servers/ports.js';
export type { LocalServer };

/** A private nats-server with JetStream, and with no login unless `password` or `config` asks for one. */
export function startNats(options: Partial<nats.NatsOptions> = {}): Promise<LocalServer> {
  return nats.startNats({ ...options, dataDir: options.dataDir ?? tempFolder('nats') });
}

/** A private PostgreSQL, for a test that stops or crashes it. `createDatabase({ server })` puts a database on it. */
export function startPostgres(options: Partial<postgres.PostgresOptions> = {}): Promise<LocalServer> {
  const dataDir = options.dataDir ?? join(tempFolder('postgres'), 'data');
  return postgres.startPostgres({ password: randomBytes(16).toString('hex'), ...options, dataDir });
}
