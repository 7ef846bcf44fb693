import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { UsageError } from '../contract/errors.js';
import { hasApt, libraryPath, unpack, unpackedFolder } from './apt.js';

/** An executable, and the variables it needs beyond the usual environment. */
export interface Program {
  path: string;
  env: Record<string, string>;
}

/** How to find one program, and what to do if the machine lacks it. */
export interface Wanted {
  name: string;
  minimum: string;
  /** The variable that chooses another copy, and the executable that its value stands for. */
  setting: string;
  chosen?(value: string): string;
  /** Where the machine may have it, the preferred first. */
  installed: string[];
  packages: string[];
  unpacked(folder: string): string[];
  advice: string;
}

/** The places on `PATH` that an executable of this name would have. */
export function onPath(name: string): string[] {
  return (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, name));
}

/** `file` in each of the parent's folders whose name starts with `prefix`, the highest version first. */
function inVersions(parent: string, prefix: string, file: string): string[] {
  const names = existsSync(parent) ? readdirSync(parent).filter((name) => name.startsWith(prefix)) : [];
  return names.sort((a, b) => compareVersions(b, a)).map((name) => join(parent, name, file));
}

function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

async function versionOf({ path, env }: Program): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const printed = await promisify(execFile)(path, ['--version'], { env: { ...process.env, ...env } }).catch(() => null);
  return printed?.stdout.match(/\d+(\.\d+)*/)?.[0];
}

/** The chosen copy, else the machine's own, else one unpacked from apt. `accepts` narrows the versions that will do. */
export async function findProgram(wanted: Wanted, accepts = (_version: string): boolean => true): Promise<Program> {
  const { name, minimum, setting } = wanted;
  const first = async (paths: string[], env: Program['env'] = {}): Promise<Program | undefined> => {
    for (const path of paths) {
      const version = await versionOf({ path, env });
      if (version && compareVersions(version, minimum) >= 0 && accepts(version)) return { path, env };
    }
    return undefined;
  };
  const value = process.env[setting];
  if (value) {
    const path = wanted.chosen?.(value) ?? value;
    const chosen = await first(path.includes('/') ? [resolve(path)] : onPath(path));
    if (chosen) return chosen;
    throw new UsageError(`${setting} does not lead to ${name}: tried ${path}.`);
  }
  const installed = await first(wanted.installed);
  if (installed) return installed;
  if (!hasApt()) throw new UsageError(`${name} was not found. ${wanted.advice}, or set ${setting}.`);
  const folder = unpackedFolder(wanted.packages);
  await unpack(wanted.packages);
  const unpacked = await first(wanted.unpacked(folder), { LD_LIBRARY_PATH: await libraryPath(folder) });
  if (unpacked) return unpacked;
  throw new UsageError(
    `${name} was not found, and apt's copy will not do. Install it, set ${setting}, or delete ${folder} to fetch it again.`,
  );
}

const ADVICE = 'Run "brew install postgresql@17 nats-server", use "docker compose up" instead';

/** The `postgres` executable, with `initdb` beside it. A data folder needs the major version that made it. */
export async function findPostgres(major?: string): Promise<Program> {
  const debian = (root: string): string[] => inVersions(join(root, 'usr/lib/postgresql'), '', 'bin/postgres');
  const wanted: Wanted = {
    name: major ? `PostgreSQL ${major}, which made the data folder,` : 'PostgreSQL 15 or later',
    minimum: '15',
    setting: 'PG_BIN_DIR',
    chosen: (folder) => resolve(folder, 'postgres'),
    installed: [
      ...onPath('postgres'),
      ...debian('/'),
      ...inVersions('/usr', 'pgsql-', 'bin/postgres'),
      ...['/opt/homebrew/opt', '/usr/local/opt'].flatMap((brew) => inVersions(brew, 'postgresql', 'bin/postgres')),
    ],
    packages: ['postgresql'],
    unpacked: debian,
    advice: ADVICE,
  };
  return findProgram(wanted, (version) => !major || version.split('.')[0] === major);
}

/** The `psql` on `PATH`, else the one that came with the server. */
export async function findPsql(): Promise<Program> {
  if (onPath('psql').some((path) => existsSync(path))) return { path: 'psql', env: {} };
  const { path, env } = await findPostgres();
  return { path: join(dirname(path), 'psql'), env };
}

/** The `nats-server` executable. */
export function findNats(): Promise<Program> {
  return findProgram({
    name: 'nats-server 2.9.10 or later',
    minimum: '2.9.10',
    setting: 'NATS_SERVER_BIN',
    installed: [...onPath('nats-server'), '/usr/sbin/nats-server'],
    packages: ['nats-server'],
    unpacked: (folder) => ['usr/sbin', 'usr/bin'].map((bin) => join(folder, bin, 'nats-server')),
    advice: ADVICE,
  });
}
