import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';
import type { Logger } from './log.js';

interface Check {
  dependency: string;
  run: () => unknown;
  /** The message of the last failure that was logged, so that only a change is logged. */
  lastError?: string;
}

/** The checks behind `/readyz`. A dependency may have several. */
export class Readiness {
  /** False while the service starts, when it is normal that checks fail. */
  logsFailures = false;
  private readonly checks: Check[] = [];

  constructor(private readonly log: Logger) {}

  /** Adds a check, which passes unless it throws or gives `false`. */
  add(dependency: string, run: () => unknown): void {
    this.checks.push({ dependency, run });
  }

  /** Runs every check, and names each dependency that fails, with the reason if its check gave one. */
  async failing(): Promise<string[]> {
    const failures = await Promise.all(this.checks.map((check) => this.describeFailure(check)));
    return [...new Set(failures.filter((failure) => failure !== undefined))];
  }

  private async describeFailure(check: Check): Promise<string | undefined> {
    try {
      const passed = (await check.run()) !== false;
      check.lastError = undefined;
      return passed ? undefined : check.dependency;
    } catch (err) {
      const { message } = err as Error;
      if (this.logsFailures && message !== check.lastError) {
        this.log.warn({ err }, `not ready because of ${check.dependency}`);
        check.lastError = message;
      }
      return `${check.dependency} (${message})`;
    }
  }
}

type Answer = [status: number, body: string, contentType?: string];

/** The probes and metrics of one service. `notReady` lists what the service is waiting for. */
export function createOpsServer(metrics: Registry, notReady: () => Promise<string[]>): Server {
  async function answer(path: string | undefined): Promise<Answer> {
    if (path === '/healthz') return [200, 'ok\n'];
    if (path === '/metrics') return [200, await metrics.metrics(), metrics.contentType];
    if (path !== '/readyz') return [404, 'not found\n'];
    const missing = await notReady();
    return missing.length === 0 ? [200, 'ready\n'] : [503, `waiting for ${missing.join(', ')}\n`];
  }

  return createServer(async (request, response) => {
    const [status, body, contentType = 'text/plain'] = await answer(request.url?.split('?')[0]).catch(
      (): Answer => [500, 'failed\n'],
    );
    response.writeHead(status, { 'content-type': contentType }).end(body);
  });
}
