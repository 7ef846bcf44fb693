import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { libraryPath, unpack, unpackedFolder } from '../../../dist/shared/local-servers/apt.js';
import { findPostgres, onPath } from '../../../dist/shared/local-servers/programs.js';

/** The program on `PATH`, else the one in apt's package of that name. */
export async function findTool(name) {
  const path = onPath(name).find((place) => existsSync(place));
  if (path) return { path, env: {} };
  await unpack([name]);
  const folder = unpackedFolder([name]);
  return { path: join(folder, 'usr/bin', name), env: { LD_LIBRARY_PATH: await libraryPath(folder) } };
}

/** The pgbench that came with the server. */
export async function findPgbench() {
  const { path, env } = await findPostgres();
  return { path: join(dirname(realpathSync(path)), 'pgbench'), env };
}

/** Installs the peers from their own lock file, unless they are there. */
export function installPeers() {
  const cwd = new URL('../peers/', import.meta.url);
  if (existsSync(new URL('node_modules/.package-lock.json', cwd))) return;
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--loglevel=error'], { cwd, stdio: ['ignore', 2, 2] });
}
