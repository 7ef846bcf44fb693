import type { DatabaseError } from 'pg';
import type { Draft } from '../../../shared/catalog/interpret.js';
import { InvalidEventError } from '../../../shared/contract/errors.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import { isDataError } from '../../../shared/postgres/client/errors.js';
import type { Attempt } from '../attempt.js';
import type { Failures } from '../failures.js';
import type { WriterMetrics } from '../metrics.js';
import type { Finished } from '../sql/outcome.js';

/** Where a batch's events go, whether they succeed or fail. */
export interface Destination {
  database: Queryable;
  metrics: Pick<WriterMetrics, 'countFinished'>;
  failures: Failures;
  /** Takes some of them through all the steps again, and waits for their outcomes. */
  startOver(attempts: Attempt[]): Promise<void>;
}

/** An event at its last step. */
export interface StoredEvent {
  attempt: Attempt;
  draft?: Draft;
}

/** A statement that gives events their outcomes. */
export type Write<Event> = (database: Queryable, events: Event[]) => Promise<Finished>;

/** The server's own message is left out, since it may quote the row. */
function describeDataError({ code, constraint, column, table }: DatabaseError): InvalidEventError {
  const where = constraint ?? column ?? table;
  return new InvalidEventError(`The database refused the event with SQLSTATE ${code}${where ? ` at ${where}` : ''}.`);
}

async function awaitOutcomes(
  { metrics, failures, startOver }: Destination,
  outcomes: Promise<Finished>,
  attempts: Attempt[],
  onlyDraft: Draft | undefined,
): Promise<void> {
  const attemptAt = (index: number): Attempt => attempts[index] as Attempt;
  try {
    for (const [outcome, indexes] of Object.entries(await outcomes)) {
      if (indexes) metrics.countFinished(outcome, indexes.map(attemptAt));
    }
  } catch (error) {
    if (!isDataError(error)) throw error;
    if (attempts.length === 1) return failures.add(attemptAt(0), describeDataError(error), onlyDraft);
    const half = Math.floor(attempts.length / 2);
    await startOver(attempts.slice(0, half));
    await startOver(attempts.slice(half));
  }
}

/**
 * Runs a statement for some events. If their values are refused, each half starts over, until the one at fault is alone.
 * So only their attempts are kept meanwhile. An async function would keep the events, and the collector would copy them.
 */
export function store<Event extends StoredEvent>(
  destination: Destination,
  write: Write<Event>,
  events: Event[],
): Promise<void> {
  if (events.length === 0) return Promise.resolve();
  const attempts = events.map(({ attempt }) => attempt);
  const onlyDraft = events.length === 1 ? events[0]?.draft : undefined;
  return awaitOutcomes(destination, write(destination.database, events), attempts, onlyDraft);
}
