import type { DatabaseError } from 'pg';
import { isDirectoryType, readSnapshot } from '../../shared/catalog/directory.js';
import type { Draft } from '../../shared/catalog/render.js';
import { InvalidEventError } from '../../shared/contract/errors.js';
import type { Database } from '../../shared/database/database.js';
import { isCancelled, isDataError } from '../../shared/database/errors.js';
import { type Failure, recordFailures } from '../../shared/database/record-failures.js';
import type { Logger } from '../../shared/runtime/log.js';
import { type Addressed, address, intoStatements, intoWaves, type Reach, ROWS_PER_STATEMENT } from './addressing.js';
import type { Attempt, Prepared } from './attempt.js';
import type { WriterMetrics } from './metrics.js';
import { applySnapshots } from './sql/apply-snapshots.js';
import { lookUpDirectory } from './sql/look-up-directory.js';
import type { Finished } from './sql/outcome.js';
import { writeNotifications } from './sql/write-notifications.js';
import { Stages } from './stages.js';

/** What a writer works with. */
export interface WriterParts {
  service: { name: string; log: Logger };
  database: Database;
  render(type: string, data: Record<string, unknown>): Draft;
  metrics: WriterMetrics;
}

/** What a batch waits for, so that it overtakes no earlier one. */
export interface Turn {
  /** Before it reads the directory. */
  toRead?: Promise<unknown>;
  toWrite?: Promise<unknown>;
}

type Fail = (attempt: Attempt, reason: string) => void;

/** 1, 4, 16 and then 40 seconds: five attempts take about a minute. */
const retryDelay = (attempts: number): number => Math.min(4 ** (attempts - 1), 40);

const TOO_SLOW = "The event has more recipients than can be written within the database's statement_timeout.";

/** The server's own message is left out, since it may quote the row. */
function describeRefusal({ code, constraint, column, table }: DatabaseError): string {
  const where = constraint ?? column ?? table;
  return `The database refused the event with SQLSTATE ${code}${where ? ` at ${where}` : ''}.`;
}

/** Gives events their outcomes. It knows nothing of where they come from. */
export class Writer {
  constructor(private readonly parts: WriterParts) {}

  /**
   * Once this returns, every event has an outcome in PostgreSQL or waits there for a retry. It throws only if the
   * database is unavailable, and can then be called again with the same events. They are rendered at once.
   */
  async write(attempts: Attempt[], maxAttempts: number, turn: Turn = {}): Promise<void> {
    const failures: Failure[] = [];
    const fail: Fail = ({ message, number }, reason) => {
      const final = 'reason' in message || number >= maxAttempts;
      failures.push({ message, reason, attempts: number, retryIn: final ? undefined : retryDelay(number) });
    };
    const stages = this.prepare(attempts, fail).all;
    await (stages[0]?.snapshots.length === 0 ? turn.toRead : turn.toWrite);
    for (const { snapshots, drafts } of stages) {
      if (snapshots.length > 0) await this.store(snapshots, applySnapshots, fail);
      if (drafts.length === 0) continue;
      const waves = intoWaves(await this.address(drafts, fail));
      await turn.toWrite;
      for (const wave of waves) await this.writeWave(wave, fail);
    }
    await this.recordFailures(failures);
  }

  /** Stores failures, and counts them. */
  async recordFailures(failures: Failure[]): Promise<void> {
    const { database, service, metrics } = this.parts;
    for (const { outcome, type } of await recordFailures(database, service, failures)) metrics.count(outcome, [type]);
  }

  private prepare(attempts: Attempt[], fail: Fail): Stages {
    const stages = new Stages();
    const seen = new Set<string>();
    for (const attempt of attempts) {
      const { message, number, publishedAt } = attempt;
      const key = message.digest + message.event_id;
      if (seen.has(key)) continue;
      seen.add(key);
      try {
        if ('reason' in message) throw new InvalidEventError(message.reason);
        const { type, data } = message;
        if (isDirectoryType(type)) stages.addSnapshot({ message, number, content: readSnapshot(type, data) });
        else stages.addDraft({ message, number, publishedAt, content: this.parts.render(type, data) });
      } catch (error) {
        fail(attempt, error instanceof InvalidEventError ? error.message : 'The writer failed to read the event.');
      }
    }
    return stages;
  }

  private async address(drafts: Prepared<Draft>[], fail: Fail): Promise<Addressed[]> {
    const directory = await lookUpDirectory(
      this.parts.database,
      drafts.map((draft) => draft.content),
    );
    const addressed: Addressed[] = [];
    for (const draft of drafts) {
      const audience = address(draft.content, directory);
      if (typeof audience === 'string') fail(draft, `The directory has no shop whose shop_id is ${audience}.`);
      else addressed.push(Object.assign(draft, { audience }));
    }
    return addressed;
  }

  /** One statement keeps one of PostgreSQL's cores busy, so a wave with many rows goes through two connections. */
  private async writeWave(wave: Addressed[], fail: Fail): Promise<void> {
    const statements = intoStatements(wave);
    const work = async (): Promise<void> => {
      for (const batch of statements) await this.store(batch, writeNotifications, fail);
    };
    await Promise.all([work(), work()]);
  }

  /** Runs a statement. If the database refuses it, the batch is halved until the event at fault is alone. */
  private async store<Event extends Attempt & { audience?: Reach }>(
    batch: Event[],
    statement: (database: Database, batch: Event[]) => Promise<Finished>,
    fail: Fail,
  ): Promise<void> {
    const { database, metrics } = this.parts;
    try {
      for (const [outcome, indexes] of Object.entries<number[]>({ ...(await statement(database, batch)) })) {
        const events = indexes.map((index) => batch[index] as Event);
        metrics.count(
          outcome,
          events.map((event) => event.message.type),
        );
        if (outcome === 'delivered') metrics.observeLatency(events);
      }
    } catch (error) {
      const [first] = batch as [Event];
      // One small event that runs out of time was waiting for a lock, which is not its fault.
      const tooLarge = isCancelled(error) && (batch.length > 1 || (first.audience?.size ?? 0) > ROWS_PER_STATEMENT);
      if (!isDataError(error) && !tooLarge) throw error;
      if (batch.length === 1) return fail(first, isDataError(error) ? describeRefusal(error) : TOO_SLOW);
      const half = Math.floor(batch.length / 2);
      await this.store(batch.slice(0, half), statement, fail);
      await this.store(batch.slice(half), statement, fail);
    }
  }
}
