import type { Interpreter } from '../../shared/catalog/interpret.js';
import type { Queryable } from '../../shared/postgres/client/database.js';
import { type Failure, recordFailures } from '../../shared/postgres/record-failures.js';
import type { Logger } from '../../shared/runtime/log.js';
import type { Attempt } from './attempt.js';
import { Failures } from './failures.js';
import type { WriterMetrics } from './metrics.js';
import { changeDirectory } from './sql/change-directory.js';
import { setCrashes } from './sql/set-crashes.js';
import { withdraw } from './sql/withdraw.js';
import { interpret } from './steps/1-interpret.js';
import { cut } from './steps/2-cut.js';
import { address } from './steps/3-audience.js';
import { translate } from './steps/4-translate.js';
import { store, storeNotifications } from './steps/5-store.js';

/** What a writer works with. */
export interface WriterParts {
  service: { name: string; log: Logger };
  /** It should wait out an outage, as `PatientDatabase` does. */
  database: Queryable;
  interpreter: Interpreter;
  metrics: WriterMetrics;
  /** Seconds between the attempts at an event that fails. */
  retryDelays: readonly number[];
}

/** A batch whose last write has begun. */
export interface StartedBatch {
  /** Settles when each of its events has an outcome in PostgreSQL, or waits there for a retry. */
  finished: Promise<void>;
}

/** Gives events their outcomes, one batch after another. It knows nothing of where they come from. */
export class Writer {
  /** The latest write of notifications. The next ones are prepared meanwhile, and nothing overtakes it. */
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: WriterParts) {}

  /** Takes a batch through the steps, and returns when there is room for the next. */
  async start(attempts: Attempt[], maxAttempts: number): Promise<StartedBatch> {
    const { database, interpreter, metrics, retryDelays } = this.parts;
    const failures = new Failures({ maxAttempts, delays: retryDelays });
    const destination = { database, metrics, failures };
    const writes: Promise<void>[] = [];

    const events = await this.watchForCrash(attempts, () => interpret(interpreter, attempts, failures));
    for (const { changes, withdrawals, notifications } of cut(events)) {
      if (changes.length > 0) await this.writing;
      await store(destination, changeDirectory, changes);
      await store(destination, withdraw, withdrawals);
      const addressed = await address(database, notifications, failures);
      const translated = await this.watchForCrash(attempts, () => translate(addressed, failures));
      await this.writing;
      const written = storeNotifications(destination, translated);
      writes.push(written);
      // A failed write is reported to its own batch, through `finished`.
      this.writing = written.catch(() => undefined);
    }
    return { finished: Promise.all(writes).then(() => this.recordFailures(failures.all)) };
  }

  /** Stores failures, and counts them. */
  async recordFailures(failures: Failure[]): Promise<void> {
    const { database, service, metrics } = this.parts;
    for (const { outcome, type } of await recordFailures(database, service, failures)) metrics.count(outcome, [type]);
  }

  /**
   * Runs a step that calls catalog entries. A suspect, which always comes alone, has one more crash on record for just
   * that time. So it is blamed if the writer dies in its entry, and not if the writer ends while waiting for PostgreSQL.
   */
  private async watchForCrash<Result>([first]: Attempt[], step: () => Promise<Result>): Promise<Result> {
    if (!first?.crashes) return step();
    await setCrashes(this.parts.database, first.message, first.crashes + 1);
    const result = await step();
    await setCrashes(this.parts.database, first.message, first.crashes);
    return result;
  }
}
