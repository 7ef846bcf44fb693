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
