import { once } from 'node:events';
import { findProcess, isAlive } from '../../../shared/local-servers/process-table.js';
import { createReleases } from '../../../shared/runtime/releases.js';

/** What the parts of `belfry dev` share, to stop together. */
export interface Lifetime {
  stopping: AbortSignal;
  /** Registers a release. On stopping they run one at a time, the last registered first. */
  defer(release: () => unknown): void;
  /** Stops the run, which then ends with this error. */
  fail(error: unknown): void;
}

/** Stops when the npm that started this process ends. npm cannot forward SIGKILL, and its shell forwards no signal. */
function followNpm(stop: () => void): void {
  const parent = findProcess(process.ppid);
  const launchers = parent?.command.startsWith('sh -c ') ? [parent, findProcess(parent.parent)] : [parent];
  if (!launchers.at(-1)?.command.startsWith('npm ')) return;
  setInterval(() => launchers.every((launcher) => launcher && isAlive(launcher)) || stop(), 250).unref();
}

/** Runs `start`, waits for a signal or a failure, and releases whatever was started by then. */
export async function runUntilStopped(start: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  const stopper = new AbortController();
  const stopped = once(stopper.signal, 'abort');
  let failure: unknown;
  const { defer, releaseAll } = createReleases((error) => {
    failure ??= error;
  });
  const stop = (): void => stopper.abort();
  const fail = (error: unknown): void => {
    // After a signal, an error only means that a step was interrupted.
    if (!stopper.signal.aborted) failure = error;
    stop();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop).on('SIGHUP', stop);
  followNpm(stop);
  await start({ stopping: stopper.signal, defer, fail }).catch(fail);
  await stopped;
  await releaseAll();
  if (failure) throw failure;
}
