import type pg from 'pg';
import type { Deadline, Queryable, Statement } from '../../shared/postgres/client/database.js';
import { isCancelled, isDataError } from '../../shared/postgres/client/errors.js';
import type { Retrier } from '../../shared/runtime/loop.js';

/** How long one of the writer's statements may take at first, unless it says otherwise. */
const DEADLINE_MS = 5000;
/** About ten times what writing a row takes. */
const DEADLINE_MS_PER_ROW = 0.2;
const LONGEST_DEADLINE_MS = 15 * 60_000;

/** The first deadline of a statement that writes so many rows. */
export function deadlineFor(rows: number): Deadline {
  return { deadlineMs: DEADLINE_MS + Math.ceil(rows * DEADLINE_MS_PER_ROW) };
}

/**
 * Repeats a statement until it works, so that no event is blamed for an outage, a lock or a slow server. It throws only
 * a data error, or any error once the service is stopping. Every statement of the writer is safe to repeat.
 */
export class PatientDatabase implements Queryable {
  constructor(
    private readonly database: Queryable,
    private readonly retrier: Pick<Retrier, 'persist'>,
  ) {}

  /** As `Database.query`. */
  async query<Row extends pg.QueryResultRow>(
    statement: Statement,
    values: unknown[] = [],
    { deadlineMs = DEADLINE_MS }: Deadline = {},
  ): Promise<Row[]> {
    const result = await this.retrier.persist(async () => {
      try {
        return await this.database.query<Row>(statement, values, { deadlineMs });
      } catch (error) {
        if (isDataError(error)) return error;
        // The server is there and ran out of time, so the next try gets more. A silent one gets no more.
        if (isCancelled(error)) deadlineMs = Math.max(Math.min(deadlineMs * 2, LONGEST_DEADLINE_MS), deadlineMs);
        throw error;
      }
    });
    if (result instanceof Error) throw result;
    return result;
  }
}
