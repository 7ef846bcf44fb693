import { setMaxListeners } from 'node:events';
import { Counter, collectDefaultMetrics, Registry } from 'prom-client';
import { listen } from './listen.js';
import { createLogger, type Logger } from './log.js';
import { standardLogOutput } from './log-output.js';
import { createOpsServer, Readiness } from './probes.js';
import { createReleases } from './releases.js';
import type { Settings } from './settings.js';

/** What a service is given to start with. */
export interface ServiceContext {
  name: string;
  settings: Settings;
  log: Logger;
  metrics: Registry;
  /** Aborts when the service is asked to stop. */
  stopping: AbortSignal;
  /** Registers a release. On stopping they run one at a time, the last registered first. */
  defer(release: () => unknown): void;
  /** Makes `/readyz` depend on a check, which passes unless it throws or gives `false`. */
  readyWhen(dependency: string, check: () => unknown): void;
}

/** One of the four services. `start` reads its settings first, then waits for its servers, and returns once it is running. */
export interface Service {
  name: string;
  opsPort: number;
  start(context: ServiceContext): Promise<void>;
}

/** A service that has been asked to start. */
export interface RunningService {
  log: Logger;
  /** Settles once the service is running, or was stopped first. Rejects if it cannot start. */
  started: Promise<void>;
  /** Finishes the work in progress and releases everything. It can be called at any time, and repeatedly. */
  stop(): Promise<void>;
}

function collectProcessMetrics(metrics: Registry): void {
  collectDefaultMetrics({ register: metrics, eventLoopMonitoringPrecision: 500 });
  new Counter({
    name: 'belfry_log_lines_dropped_total',
    help: 'Log lines that were lost because standard output was full, stalled or closed.',
    registers: [metrics],
    collect() {
      this.reset();
      this.inc(standardLogOutput().dropped);
    },
  });
}

/** Starts a service with its logger, metrics and probes. */
export function startService(service: Service, settings: Settings): RunningService {
  const log = createLogger(service.name, settings);
  const metrics = new Registry();
  const stopper = new AbortController();
  const releases = createReleases((err) => log.warn({ err }, 'a release failed while stopping'));
  const readiness = new Readiness(log);
  let isRunning = false;
  setMaxListeners(0, stopper.signal);

  async function notReady(): Promise<string[]> {
    // Read first: a service that finishes starting meanwhile has added checks that this probe did not run.
    const hadStarted = isRunning;
    const failed = await readiness.failing();
    if (stopper.signal.aborted) return ['shutdown'];
    return hadStarted || failed.length > 0 ? failed : ['start-up'];
  }

  async function start(): Promise<void> {
    collectProcessMetrics(metrics);
    const ops = createOpsServer(metrics, notReady);
    const port = settings.optional('OPS_PORT') ?? service.opsPort;
    const opsPort = await listen(ops, 'OPS_PORT', port, settings.optional('HOST'));
    releases.defer(() => ops.close().closeAllConnections());
    await service.start({
      name: service.name,
      settings,
      log,
      metrics,
      stopping: stopper.signal,
      defer: releases.defer,
      readyWhen: (dependency, check) => readiness.add(dependency, check),
    });
    isRunning = true;
    readiness.logsFailures = true;
    log.info({ ops_port: opsPort }, 'started');
  }

  const started = start().catch((error: unknown) => {
    if (!stopper.signal.aborted) throw error;
  });

  async function stop(): Promise<void> {
    stopper.abort();
    await started.catch(() => undefined);
    await releases.releaseAll();
    if (isRunning) log.info('stopped');
  }

  let stopped: Promise<void> | undefined;
  return { log, started, stop: () => (stopped ??= stop()) };
}
