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
}

/** The server's own message is left out, since it may quote the row. */
function describeDataError({ code, constraint, column, table }: DatabaseError): InvalidEventError {
  const where = constraint ?? column ?? table;
  return new InvalidEventError(`The database refused the event with SQLSTATE ${code}${where ? ` at ${where}` : ''}.`);
}

/** Runs a statement for some events. If their values are refused, they are halved until the one at fault is alone. */
export async function store<Event extends { attempt: Attempt; draft?: Draft }>(
  destination: Destination,
  statement: (database: Queryable, events: Event[]) => Promise<Finished>,
  events: Event[],
): Promise<void> {
  const [first] = events;
  if (!first) return;
  try {
    const finished = await statement(destination.database, events);
    const attemptAt = (index: number): Attempt => (events[index] as Event).attempt;
    for (const [outcome, indexes] of Object.entries(finished)) {
      if (indexes) destination.metrics.countFinished(outcome, indexes.map(attemptAt));
    }
  } catch (error) {
    if (!isDataError(error)) throw error;
    if (events.length === 1) return destination.failures.add(first.attempt, describeDataError(error), first.draft);
    const half = Math.floor(events.length / 2);
    await store(destination, statement, events.slice(0, half));
    await store(destination, statement, events.slice(half));
  }
}
