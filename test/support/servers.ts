import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as nats from '../../shared/local-servers/nats.js';
import * as postgres from '../../shared/local-servers/postgres.js';
import type { LocalServer } from '../../shared/local-servers/server.js';
import { createTemplate } from './database.js';
import { fromSetup, tempFolder } from './run.js';

export { freePort } from '../../shared/local-servers/ports.js';
export type { LocalServer };

/** A private nats-server with JetStream, and with no login unless `password` or `config` asks for one. */
export function startNats(options: Partial<nats.NatsOptions> = {}): Promise<LocalServer> {
  return nats.startNats({ ...options, dataDir: options.dataDir ?? tempFolder('nats') });
}

/** A private PostgreSQL on a new cluster, which has a system identifier of its own. It takes a few seconds. */
export function initPostgres(options: Partial<postgres.PostgresOptions> = {}): Promise<LocalServer> {
  const dataDir = options.dataDir ?? join(tempFolder('postgres'), 'data');
  return postgres.startPostgres({ password: randomBytes(16).toString('hex'), ...options, dataDir });
}

/** A killed server loses nothing that it has written, so only a test of the machine's failure would need `fsync`. */
export const QUICK = { fsync: 'off' };

/** The stopped cluster that private servers are copies of. The first test that needs it makes it. */
async function clusterToCopy(password: string): Promise<string> {
  const folder = join(fromSetup('BELFRY_TEST_FOLDER'), 'cluster');
  if (existsSync(folder)) return folder;
  const server = await initPostgres({ password, settings: QUICK });
  await createTemplate(server.url);
  await server.stop();
  await rename(server.dataDir, folder).catch((error) => {
    // Another worker may have been quicker.
    if (!existsSync(folder)) throw error;
  });
  return folder;
}

/** Copies an initialised cluster to a new folder, and returns its password. */
export async function copyCluster(dataDir: string): Promise<string> {
  const { password } = new URL(fromSetup('BELFRY_TEST_POSTGRES'));
  await promisify(execFile)('cp', ['-Rp', await clusterToCopy(password), dataDir]);
  return password;
}

/**
 * A private PostgreSQL, for a test that stops or crashes it. `createDatabase({ server })` puts a database on it.
 * Without a `dataDir` or `password` it is a copy. Copies share a system identifier, which the shared server lacks.
 */
export async function startPostgres(options: Partial<postgres.PostgresOptions> = {}): Promise<LocalServer> {
  if (options.dataDir || options.password) return initPostgres(options);
  const dataDir = join(tempFolder('postgres'), 'data');
  const password = await copyCluster(dataDir);
  return postgres.startPostgres({ ...options, password, dataDir, settings: { ...QUICK, ...options.settings } });
}
