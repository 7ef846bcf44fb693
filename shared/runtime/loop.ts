import type { ServiceContext } from './service.js';
import { pause } from './time.js';

const RETRY_MS = 500;
const REPEAT_LOG_MS = 30_000;

/** Logs the start and the end of an outage, and a reminder now and then, instead of every failed try. */
export class OutageLog {
  /** Whether there has been a try, and the last one worked. */
  working = false;
  private loggedAt: number | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly activity: string,
  ) {}

  /** Notes a failed try, and waits until the next one is due. */
  async failed(err: unknown): Promise<void> {
    this.working = false;
    if (performance.now() - (this.loggedAt ?? -Infinity) > REPEAT_LOG_MS) {
      this.context.log.warn({ err }, `${this.activity} failed; trying again until it works`);
      this.loggedAt = performance.now();
    }
    await pause(RETRY_MS, this.context.stopping);
  }

  /** Notes a try that worked. */
  succeeded(): void {
    if (this.loggedAt !== undefined) this.context.log.info(`${this.activity} works again`);
    this.loggedAt = undefined;
    this.working = true;
  }
}

/**
 * Repeats `pass` until the service stops, which waits for the pass in hand. A pass returns the milliseconds to rest
 * before the next one. One that throws is tried again: no outage ends a service.
 */
export function runLoop(context: ServiceContext, activity: string, pass: () => Promise<number>): OutageLog {
  const outage = new OutageLog(context, activity);
  const run = async (): Promise<void> => {
    while (!context.stopping.aborted) {
      try {
        const rest = await pass();
        outage.succeeded();
        if (rest > 0) await pause(rest, context.stopping);
      } catch (error) {
        await outage.failed(error);
      }
    }
  };
  const finished = run();
  context.defer(() => finished);
  return outage;
}
