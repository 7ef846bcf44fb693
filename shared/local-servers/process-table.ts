import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** A live process. Its `pid` and `started` together are never reused. */
export interface ProcessEntry {
  pid: number;
  parent: number;
  started: string;
  command: string;
}

function readProc(pid: string): ProcessEntry[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
    return fields[0] === 'Z'
      ? []
      : [{ pid: Number(pid), parent: Number(fields[1]), started: `${fields[19]}`, command }];
  } catch {
    // It ended meanwhile.
    return [];
  }
}

/** The machine's live processes. Small Linux images have no `ps`, and macOS has no `/proc`. */
export function listProcesses(): ProcessEntry[] {
  if (process.platform === 'linux') {
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap(readProc);
  }
  const table = execFileSync('ps', ['-axww', '-o', 'pid=,ppid=,lstart=,command='], { encoding: 'utf8' });
  return [...table.matchAll(/^ *(\d+) +(\d+) (.+? \d{4}) +(.*)$/gm)].map(([, pid, parent, started, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    started: `${started}`,
    command: `${command}`,
  }));
}

/** The live process with this id, if there is one. */
export function findProcess(pid: number): ProcessEntry | undefined {
  return process.platform === 'linux' ? readProc(String(pid))[0] : listProcesses().find((entry) => entry.pid === pid);
}

/** Whether this very process still runs, and not another that has its id by now. */
export function isAlive({ pid, started }: Pick<ProcessEntry, 'pid' | 'started'>): boolean {
  return findProcess(pid)?.started === started;
}

/** Signals a process that may have ended already. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
