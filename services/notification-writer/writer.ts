import { setImmediate } from 'node:timers/promises';
import { type Interpreter, isSystemType } from '../../shared/catalog/interpret.js';
import { ACTIONS } from '../../shared/catalog/selector.js';
import type { Queryable } from '../../shared/postgres/client/database.js';
import { type Failure, recordFailures } from '../../shared/postgres/record-failures.js';
import type { Logger } from '../../shared/runtime/log.js';
import type { Attempt, DirectoryEvent } from './attempt.js';
import { Failures } from './failures.js';
import type { WriterMetrics } from './metrics.js';
import { changeDirectory } from './sql/change-directory.js';
import { DROP_FAILED_OF_ERASED } from './sql/effects.js';
import { screen } from './sql/outcome.js';
import { postpone } from './sql/postpone.js';
import { applySelectors } from './sql/select.js';
import { setCrashes } from './sql/take-due.js';
import { writeNotifications } from './sql/write-notifications.js';
import { interpret } from './steps/1-interpret.js';
import { cut } from './steps/2-cut.js';
import { address } from './steps/3-audience.js';
import { translate } from './steps/4-translate.js';
import { type Destination, type StoredEvent, store, type Write } from './steps/5-store.js';

/** One statement keeps one of PostgreSQL's cores busy, and then waits for the disk. So many rows go through several. */
const WRITES_AT_ONCE = 3;
/** So many more may wait for their turn, so that PostgreSQL has work while the next batch is read. */
const WRITES_AHEAD = 3;
const SUSPECT_REASON = 'The writer stopped more than once while it held the event.';

/**
 * Waits for some writes, and for the sending of those whose turn then comes. The pool sends only once all pending
 * promises have run, so PostgreSQL would otherwise be idle while the next events are read.
 */
async function andNextSent(written: Promise<void> | undefined): Promise<void> {
  if (!written) return;
  await written;
  await setImmediate();
}

/** What a writer works with. */
export interface WriterParts {
  service: { name: string; log: Logger };
  database: Queryable;
  interpreter: Interpreter;
  metrics: WriterMetrics;
  /** Seconds between the attempts at an event that fails. */
  retryDelays: readonly number[];
}

/** A batch whose writes are all under way, or wait for their turn. */
export interface StartedBatch {
  /** Settles when each of its events has an outcome in PostgreSQL, or waits there. */
  finished: Promise<void>;
  /** The events from the waiting room that did not fit into one statement, and stay there. */
  left: Set<Attempt>;
}

/**
 * Gives events their outcomes, one batch after another. It knows nothing of where they come from. Once a write has
 * failed, so does every later batch, since it would overtake that one.
 */
export class Writer {
  /** Settles when all writes so far have ended. Once one has failed, so does this. */
  private allWritten = Promise.resolve();
  /** What each of the next writes waits for. */
  private nextTurns: Promise<void>[] = [];
  /** What each of the latest writes waits or waited for. */
  private lastTurns: Promise<void>[] = [];

  constructor(private readonly parts: WriterParts) {}

  /** Takes a batch through the steps. It returns without waiting for the last writes, so that their drafts are freed. */
  async start(attempts: Attempt[], maxAttempts: number): Promise<StartedBatch> {
    const { database, interpreter, metrics, retryDelays } = this.parts;
    const failures = new Failures({ maxAttempts, delays: retryDelays });
    const startOver = async (half: Attempt[]): Promise<void> =>
      (await new Writer(this.parts).start(half, maxAttempts)).finished;
    const destination = { database, metrics, failures, startOver };

    const { alive, heldTypes } = await screen(database, attempts);
    const events = await this.watchForCrash(alive, () => interpret({ interpreter, heldTypes }, alive, failures));
    const left = new Set<Attempt>();
    for (const { changes, selections, postponed, notifications } of await cut(database, events)) {
      if (changes.length > 0 || selections.some(({ action }) => action === 'erasure')) await this.allWritten;
      await store(destination, this.writeChanges, changes);
      for (const action of ACTIONS) {
        const ofAction = selections.filter((event) => event.action === action);
        await store(destination, applySelectors, ofAction);
      }
      // A segment's writes wait for all earlier ones, which may be of the same event ids.
      this.nextTurns = Array(WRITES_AT_ONCE).fill(this.allWritten);
      if (postponed.length > 0) this.queueWrite(destination, postpone, postponed);
      const addressed = await address(database, notifications, failures);
      for (const { attempt } of addressed.left) left.add(attempt);
      for (const part of addressed.parts) {
        await andNextSent(this.lastTurns.at(-WRITES_AHEAD));
        const translated = await this.watchForCrash(alive, () => translate(part, failures));
        this.queueWrite(destination, writeNotifications, translated);
      }
    }
    return { finished: andNextSent(this.allWritten).then(() => this.recordFailures(failures.all)), left };
  }

  /**
   * Writes an event that may have killed earlier writers. It is first stored as a retry, so that if it kills this one
   * too, the retries go on with it and the stream can go on without it.
   */
  async writeSuspect(attempt: Attempt, maxAttempts: number): Promise<void> {
    const { message, published } = attempt;
    // Only a catalog entry can kill the writer.
    const runsEntry = 'data' in message && !isSystemType(message.type);
    if (runsEntry) {
      const { database, service } = this.parts;
      const suspect = { message, published, reason: SUSPECT_REASON, attempts: 0, retryIn: 0, suspect: true };
      await recordFailures(database, service, [suspect]);
    }
    const { finished } = await this.start([{ ...attempt, crashes: runsEntry ? 1 : 0 }], maxAttempts);
    await finished;
  }

  /** Makes a write's values now, and sends it in its turn. */
  private queueWrite<Event extends StoredEvent>(destination: Destination, write: Write<Event>, events: Event[]): void {
    const turn = this.nextTurns.shift() as Promise<void>;
    const database: Queryable = { query: (...args) => turn.then(() => this.parts.database.query(...args)) };
    const written = store({ ...destination, database }, write, events);
    this.lastTurns = [...this.lastTurns, turn].slice(-WRITES_AHEAD);
    this.allWritten = Promise.all([this.allWritten, written]).then(() => undefined);
    this.allWritten.catch(() => undefined);
    this.nextTurns.push(this.allWritten);
  }

  private readonly writeChanges: Write<DirectoryEvent> = async (database, events) => {
    const finished = await changeDirectory(database, events);
    this.parts.metrics.countUnusable(events);
    return finished;
  };

  private async recordFailures(failures: Failure[]): Promise<void> {
    const { database, service, metrics } = this.parts;
    const recorded = await recordFailures(database, service, failures);
    for (const { outcome, type } of recorded) metrics.count(outcome, [type]);
    if (recorded.length > 0) await database.query(DROP_FAILED_OF_ERASED, [recorded.map(({ event_id }) => event_id)]);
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
