import { pause } from '../runtime/time.js';
import type { Child, Exit } from './child.js';
import { listProcesses, signalProcess } from './process-table.js';

/** What tells one kind of server from another. */
export interface ServerPlan {
  url: string;
  port: number;
  dataDir: string;
  ready: RegExp;
  spawn(): Child;
}

/** Kills a process and its children, which in PostgreSQL each have a process group of their own. */
function crash(pid: number): number[] {
  signalProcess(pid, 'SIGSTOP');
  const family = listProcesses().filter((entry) => entry.parent === pid);
  const pids = [...family.map((entry) => entry.pid), pid];
  for (const member of pids) signalProcess(member, 'SIGKILL');
  return pids;
}

/** A server on loopback that belongs to this process. It keeps its port and data across restarts. */
export class LocalServer {
  readonly url: string;
  readonly port: number;
  readonly dataDir: string;
  private child: Child | undefined;

  constructor(private readonly plan: ServerPlan) {
    this.url = plan.url;
    this.port = plan.port;
    this.dataDir = plan.dataDir;
  }

  /** The main process, since the last start. */
  get pid(): number {
    return this.child?.pid ?? Number.NaN;
  }

  /** Settles when the process that was last started ends. */
  get exited(): Promise<Exit | undefined> {
    return Promise.resolve(this.child?.exited);
  }

  /** Its log since the last start. */
  output(): string {
    return this.child?.output() ?? '';
  }

  /** Starts it unless it is running, and waits until it takes connections. */
  async start(): Promise<void> {
    if (!this.child?.running) {
      await this.child?.exited;
      this.child = this.plan.spawn();
    }
    await this.child.waitFor(this.plan.ready);
  }

  /** Shuts it down cleanly, without waiting for its clients. */
  async stop(): Promise<void> {
    await this.child?.end('SIGINT');
  }

  /** Crashes it: every one of its processes gets SIGKILL. */
  async kill(): Promise<void> {
    if (this.child?.running) crash(this.pid);
    await this.child?.exited;
  }
}

/**
 * Ends a server that an earlier run left behind. The signature is the end of its command line, which names its data
 * folder, so no other process has it. Both servers recover from a crash.
 */
export async function endOrphans(signature: string): Promise<void> {
  const orphans = listProcesses().filter(({ command }) => command.endsWith(` ${signature}`));
  const pids = orphans.flatMap(({ pid }) => crash(pid));
  while (pids.length > 0 && listProcesses().some(({ pid }) => pids.includes(pid))) await pause(20);
}
