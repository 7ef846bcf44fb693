import { exec } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { loadState, openDataFolder, saveState } from '../../services/cli/dev/data-folder.js';
import type { Child } from '../../shared/local-servers/child.js';
import { listProcesses, type ProcessEntry } from '../../shared/local-servers/process-table.js';
import { findProgram, onPath } from '../../shared/local-servers/programs.js';
import { type Env, spawnCli } from './processes.js';
import { tempFolder } from './run.js';
import { copyCluster } from './servers.js';

/** A `belfry dev` that is ready, known only by what it printed. */
export interface Dev {
  child: Child;
  /** The value beside a label, such as `API`. */
  printed(label: string): string;
  /** The printed command that runs this program. */
  command(program: 'psql' | 'curl'): string;
  /** Its process and all that descend from it. */
  processes(): ProcessEntry[];
}

const findCurl = () =>
  findProgram({
    name: 'curl',
    minimum: '7',
    setting: 'CURL_BIN',
    installed: onPath('curl'),
    packages: ['curl'],
    unpacked: (folder) => [join(folder, 'usr/bin/curl')],
    advice: 'Install it',
  });

/** Runs a line as if it were pasted into a shell, and returns what it printed. */
export async function paste(line: string): Promise<string> {
  const { path, env } = await findCurl();
  const PATH = [process.env.PATH, dirname(path)].join(delimiter);
  return (await promisify(exec)(line, { env: { ...env, PATH } })).stdout;
}

/** Waits until the child has started `belfry dev`. It is stopped when the test ends. */
export function whenReady(child: Child): Promise<Dev> {
  onTestFinished(async () => void (await child.end('SIGTERM')));
  return readBanner(child);
}

/** As `whenReady`, for a run that several tests share, and that the caller stops. */
export async function readBanner(child: Child): Promise<Dev> {
  await child.waitFor(/Belfry is ready/);
  const find = (pattern: string): string => {
    const found = new RegExp(pattern, 'm').exec(child.output())?.[1];
    if (!found) throw new Error(`Nothing matches ${pattern} in:\n${child.output()}`);
    return found;
  };
  return {
    child,
    printed: (label) => find(`^  ${label} +(.+)$`),
    command: (program) => find(`^  (.*${program}'? .+)$`),
    processes() {
      const all = listProcesses();
      const below = (entry: ProcessEntry): ProcessEntry[] => [
        entry,
        ...all.filter(({ parent }) => parent === entry.pid).flatMap(below),
      ];
      return all.filter(({ pid }) => pid === child.pid).flatMap(below);
    },
  };
}

/** Makes a data folder on which `belfry dev` need not run initdb, and returns its path. */
export async function initialisedDataFolder(path = tempFolder('data')): Promise<string> {
  const dataDir = openDataFolder(path);
  const state = loadState(dataDir);
  state.secrets.postgres = await copyCluster(join(dataDir, 'postgres'));
  saveState(dataDir, state);
  return dataDir;
}

/** Starts `belfry dev` on a free port. */
export function startDev(args: string[], options: { cwd: string; env?: Env }): Promise<Dev> {
  return whenReady(spawnCli(['dev', '--port', '0', ...args], options));
}
