import type { ServiceContext } from './service.js';
import { pause } from './time.js';

const RETRY_MS = 500;
const REPEAT_LOG_MS = 30_000;

/** Repeats work that fails. It logs the start and the end of an outage, and a reminder now and then. */
export class Retrier {
  /** Whether there has been a try, and the last one worked. */
  working = false;
  private loggedAt: number | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly activity: string,
  ) {}

  /** Notes a failed try, and waits until the next one is due. */
  private async failed(err: unknown): Promise<void> {
    this.working = false;
    if (performance.now() - (this.loggedAt ?? -Infinity) > REPEAT_LOG_MS) {
      this.context.log.warn({ err }, `${this.activity} failed; trying again until it works`);
      this.loggedAt = performance.now();
    }
    await pause(RETRY_MS, this.context.stopping);
  }

  /**
   * Tries the work until it succeeds. It throws an error that `canRetry` rejects, and that of a try which fails after
   * the service was asked to stop.
   */
  async persist<Result>(work: () => Promise<Result>, canRetry = (_error: unknown): boolean => true): Promise<Result> {
    for (;;) {
      try {
        const result = await work();
        this.succeeded();
        return result;
      } catch (error) {
        if (this.context.stopping.aborted || !canRetry(error)) throw error;
        await this.failed(error);
      }
    }
  }

  /** Notes a try that worked. */
  private succeeded(): void {
    if (this.loggedAt !== undefined) this.context.log.info(`${this.activity} works again`);
    this.loggedAt = undefined;
    this.working = true;
  }
}

/**
 * Repeats `pass` until the service stops, which waits for the current pass. A pass returns the milliseconds to rest
 * before the next one. One that throws is tried again: no outage ends a service.
 */
export function runLoop(context: ServiceContext, activity: string, pass: () => Promise<number>): Retrier {
  const retrier = new Retrier(context, activity);
  const run = async (): Promise<void> => {
    while (!context.stopping.aborted) {
      const rest = await retrier.persist(pass).catch(() => 0);
      if (rest > 0) await pause(rest, context.stopping);
    }
  };
  const finished = run();
  context.defer(() => finished);
  return retrier;
}
