import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../../../shared/contract/errors.js';

const STATE_FILE = 'belfry-dev.json';

/** What `belfry dev` keeps between runs, beside the servers' data. */
export interface DevState {
  secrets: Record<'postgres' | 'nats' | 'admin' | 'customer', string>;
  ports: { postgres?: number; nats?: number; api?: number; demo?: number };
}

/** Writes a file that only this user can read. A reader sees all of it or none. */
export function writePrivate(path: string, value: object): void {
  writeFileSync(`${path}.partial`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.partial`, path);
}

/** Creates the data folder if it is missing, and returns its real path. */
export function openDataFolder(path: string): string {
  try {
    mkdirSync(dirname(resolve(path)), { recursive: true });
    mkdirSync(path, { recursive: true, mode: 0o700 });
    // It often lies in the user's own repository.
    if (readdirSync(path).length === 0) writeFileSync(join(path, '.gitignore'), '*\n');
    return realpathSync(path);
  } catch (error) {
    throw new UsageError(
      `The data folder cannot be used: ${(error as Error).message}. Choose another with --data-dir.`,
    );
  }
}

/** Replaces the folder's state. */
export function saveState(dataDir: string, state: DevState): void {
  writePrivate(join(dataDir, STATE_FILE), state);
}

/** The folder's state. The first call generates the secrets. */
export function loadState(dataDir: string): DevState {
  const file = join(dataDir, STATE_FILE);
  if (existsSync(file)) {
    try {
      return JSON.parse(readFileSync(file, 'utf8'));
    } catch {
      // The parser's message would quote the secrets.
      throw new UsageError(`${file} cannot be read. Restore it, or delete its folder to start afresh.`);
    }
  }
  const foreign = ['postgres', 'nats'].map((name) => join(dataDir, name)).find((path) => existsSync(path));
  if (foreign) throw new UsageError(`${foreign} exists, but ${STATE_FILE} does not: choose another --data-dir.`);
  const secret = (bytes: number): string => randomBytes(bytes).toString('hex');
  const secrets = { postgres: secret(16), nats: secret(16), admin: secret(32), customer: secret(32) };
  const state = { secrets, ports: {} };
  saveState(dataDir, state);
  return state;
}
