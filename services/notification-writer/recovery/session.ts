import type { Database, Queryable } from '../../../shared/postgres/client/database.js';
import type { Retrier } from '../../../shared/runtime/loop.js';
import { PatientDatabase } from '../patient-database.js';
import { readIncarnation } from './checkpoint.js';

/** How long one look at the incarnation is trusted while no statement fails. A failover takes longer. */
const TRUSTED_MS = 250;

/** The database was restarted or replaced, so what was read from it before may no longer be true. */
export class SessionEndedError extends Error {
  override readonly name = 'SessionEndedError';

  constructor() {
    super('The database was restarted or replaced.');
  }
}

/**
 * A writer's dealings with one incarnation of the database. Work in a session waits out an outage, but it is never
 * carried over to a database that may have gone back in time: it fails, and starts again in the next session.
 */
export class Session {
  /** Runs each statement through `persist`. */
  readonly database: Queryable;
  /** Set once the database has been seen to be another incarnation. */
  ended = false;
  private verifiedAt = performance.now();

  constructor(
    private readonly pool: Database,
    private readonly retrier: Retrier,
    readonly incarnation: string,
  ) {
    this.database = new PatientDatabase(pool, this);
  }

  /** As `Retrier.persist`, except that it throws a `SessionEndedError` once the session has ended. */
  async persist<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = await this.retrier.persist(async () => {
      try {
        return (await this.isCurrent()) && { result: await work() };
      } catch (error) {
        this.verifiedAt = -Infinity;
        throw error;
      }
    });
    if (!done) throw new SessionEndedError();
    return done.result;
  }

  private async isCurrent(): Promise<boolean> {
    const now = performance.now();
    if (!this.ended && now - this.verifiedAt > TRUSTED_MS) {
      if ((await readIncarnation(this.pool)) === this.incarnation) this.verifiedAt = now;
      else this.ended = true;
    }
    return !this.ended;
  }
}
