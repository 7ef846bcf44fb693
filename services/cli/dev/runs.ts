import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../../../shared/contract/errors.js';
import { findProcess, isAlive } from '../../../shared/local-servers/process-table.js';
import { pause } from '../../../shared/runtime/time.js';
import { writePrivate } from './data-folder.js';

const RUN_FILE = /^belfry-run-\d+\.json$/;
// Long enough for a run that is already stopping.
const CLAIM_WITHIN_MS = 2000;

/** One `belfry dev` process. It has `env`, the settings that reach it, once it is ready. */
export interface DevRun {
  pid: number;
  started: string;
  cwd: string;
  dataDir: string;
  env?: NodeJS.ProcessEnv;
}

/** A run's exclusive use of its data folder. */
export interface Claim {
  /** Lets this user's operator commands find the run. */
  announce(env: NodeJS.ProcessEnv): void;
  release(): void;
}

function userFolder(env = process.env): string {
  return join(env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'belfry');
}

/** The live runs that a folder records. It deletes the records of those that were killed. */
function runsIn(folder: string): DevRun[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => RUN_FILE.test(name)) : [];
  return names.flatMap((name) => {
    try {
      const run: DevRun = JSON.parse(readFileSync(join(folder, name), 'utf8'));
      if (isAlive(run)) return [run];
      rmSync(join(folder, name));
    } catch {
      // It ended meanwhile.
    }
    return [];
  });
}

/** This user's runs that are ready. */
export function readyRuns(env: NodeJS.ProcessEnv): DevRun[] {
  return runsIn(userFolder(env)).filter((run) => run.env);
}

/** Takes the data folder for this process. Each process records itself before it looks for others, so two never both win. */
export async function claim(dataDir: string): Promise<Claim> {
  const run: DevRun = {
    pid: process.pid,
    started: `${findProcess(process.pid)?.started}`,
    cwd: process.cwd(),
    dataDir,
  };
  const name = `belfry-run-${run.pid}.json`;
  for (const deadline = performance.now() + CLAIM_WITHIN_MS; ; await pause(50 + Math.random() * 100)) {
    writePrivate(join(dataDir, name), run);
    // A copy of a folder also has the record of the run that uses the original.
    const other = runsIn(dataDir).find((found) => found.pid !== run.pid && found.dataDir === dataDir);
    if (!other) break;
    rmSync(join(dataDir, name));
    if (performance.now() > deadline) {
      throw new UsageError(
        `"belfry dev" is already running on ${dataDir} (process ${other.pid}). Stop it, or choose another --data-dir.`,
      );
    }
  }
  const files = [join(dataDir, name)];
  return {
    announce(env) {
      mkdirSync(userFolder(), { recursive: true, mode: 0o700 });
      writePrivate(join(userFolder(), name), { ...run, env });
      files.unshift(join(userFolder(), name));
    },
    release() {
      for (const file of files) rmSync(file, { force: true });
    },
  };
}
