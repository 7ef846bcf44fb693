import { existsSync, rmSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { freePort, LOOPBACK } from './ports.js';
import { spawnAsOwner } from './postgres-user.js';
import { findPostgres, type Program } from './programs.js';
import { endOrphans, LocalServer } from './server.js';

/** How to run PostgreSQL. */
export interface PostgresOptions {
  /** Initialised if it is missing or empty. */
  dataDir: string;
  /** Of the superuser `belfry`, set when the folder is initialised. Letters and digits. */
  password: string;
  /** Kept if it is free. */
  port?: number;
  /** More server settings, such as `{ max_connections: 200 }`. */
  settings?: Record<string, string | number>;
}

/** Builds the cluster beside its place and then moves it there, so that an interrupted run leaves no half of one. */
async function initialise(postgres: Program, dataDir: string, password: string): Promise<void> {
  const work = await mkdtemp(`${dataDir}.partial-`);
  try {
    await writeFile(join(work, 'password'), password, { mode: 0o600 });
    const program = { ...postgres, path: join(dirname(await realpath(postgres.path)), 'initdb') };
    const initdb = spawnAsOwner(program, work, (folder) => [
      `--pgdata=${folder}/data`,
      `--pwfile=${folder}/password`,
      '--username=belfry',
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
    ]);
    await initdb.succeeded();
    await rename(join(work, 'data'), dataDir);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

/** Starts PostgreSQL, whose URL names the database `postgres`. The caller must be the only user of the data folder. */
export async function startPostgres(options: PostgresOptions): Promise<LocalServer> {
  await mkdir(options.dataDir, { recursive: true, mode: 0o700 });
  const dataDir = await realpath(options.dataDir);
  const versionFile = join(dataDir, 'PG_VERSION');
  const major = existsSync(versionFile) ? (await readFile(versionFile, 'utf8')).trim() : undefined;
  const program = await findPostgres(major);
  if (!major) await initialise(program, dataDir, options.password);
  const signature = `--belfry.data_dir=${dataDir}`;
  await endOrphans(signature);
  const port = await freePort(options.port);
  // No socket file: its path has a short limit, and its usual folder is the system server's.
  const settings = { listen_addresses: LOOPBACK, port, unix_socket_directories: '', ...options.settings };
  const args = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const server = new LocalServer({
    url: `postgres://belfry:${options.password}@${LOOPBACK}:${port}/postgres`,
    port,
    dataDir,
    ready: /ready to accept/,
    spawn: () => {
      // After a crash the id in this file may be another process's by now, and PostgreSQL would refuse to start.
      rmSync(join(dataDir, 'postmaster.pid'), { force: true });
      return spawnAsOwner(program, dataDir, (folder) => ['-D', folder, ...args, signature]);
    },
  });
  await server.start();
  return server;
}
