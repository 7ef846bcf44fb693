import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';

const OUTPUT_KEPT = 8_000_000;

/** How a process ended. */
export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** Options of `spawn`, and the signal that ends the child if this process dies first. */
export interface ChildOptions extends SpawnOptions {
  orphanSignal?: 'KILL' | 'QUIT';
}

const endings = new Set<() => void>();

/** Ends every child at once, as this process's death would. */
export function endChildren(): void {
  for (const end of endings) end();
}

/** A process that cannot outlive this one, even after `kill -9`. A terminal's Ctrl-C does not reach it. */
export class Child {
  readonly process: ChildProcess;
  /** Settles once the process has ended, and so has every descendant that shares its output. */
  readonly exited: Promise<Exit>;
  private printed = '';

  constructor(command: string, args: string[], { orphanSignal = 'KILL', ...options }: ChildOptions = {}) {
    this.process = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options, detached: true });
    const keep = (text: string): void => {
      this.printed += text;
      if (this.printed.length > 2 * OUTPUT_KEPT) this.printed = this.printed.slice(-OUTPUT_KEPT);
    };
    for (const stream of [this.process.stdout, this.process.stderr]) stream?.setEncoding('utf8').on('data', keep);
    this.process.on('error', (error) => keep(error.message));
    this.exited = new Promise((resolve) => this.process.on('close', (code, signal) => resolve({ code, signal })));
    if (!this.process.pid) return;
    // The guard's input ends when this process does, however it does.
    const script = `read _; kill -${orphanSignal} -${this.pid}; kill -CONT -${this.pid}`;
    const guard = spawn('/bin/sh', ['-c', script], { stdio: ['pipe', 'ignore', 'ignore'], detached: true, cwd: '/' });
    const end = (): void => void guard.stdin.destroy();
    endings.add(end);
    this.process.on('exit', () => {
      endings.delete(end);
      guard.kill('SIGKILL');
    });
  }

  get pid(): number {
    return this.process.pid ?? Number.NaN;
  }

  get running(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** What it has printed so far, on both streams. */
  output(): string {
    return this.printed;
  }

  /** Waits until the output matches. If the process ends first, it throws the last lines. */
  waitFor(pattern: RegExp): Promise<void> {
    const streams = [this.process.stdout, this.process.stderr];
    return new Promise((resolve, reject) => {
      const check = (): void => {
        if (!pattern.test(this.printed)) return;
        for (const stream of streams) stream?.off('data', check);
        resolve();
      };
      for (const stream of streams) stream?.on('data', check);
      check();
      void this.exited.then(() => reject(this.failure()));
    });
  }

  /** Waits for the end, and throws the last lines unless it went well. */
  async succeeded(): Promise<void> {
    if ((await this.exited).code !== 0) throw this.failure();
  }

  private failure(): Error {
    return new Error(`${this.process.spawnfile} ended: ${this.printed.trim().split('\n').slice(-5).join(' | ')}`);
  }

  /** Sends the signal, also to a suspended process, and waits for the end. It can be repeated. */
  end(signal: NodeJS.Signals): Promise<Exit> {
    this.process.kill(signal);
    this.process.kill('SIGCONT');
    return this.exited;
  }
}
