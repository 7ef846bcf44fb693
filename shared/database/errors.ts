import pg from 'pg';

/** The database is away, overloaded or not as it should be. No event or request is to blame, and trying again is right. */
export class DatabaseUnavailableError extends Error {
  override readonly name = 'DatabaseUnavailableError';
  /** The SQLSTATE, if the server answered at all. */
  readonly code: string | undefined;

  constructor(cause: unknown) {
    const { message, code } = cause as NodeJS.ErrnoException;
    super(`PostgreSQL is unavailable: ${message || code}`, { cause });
    this.code = cause instanceof pg.DatabaseError ? cause.code : undefined;
  }
}

// Connection, transaction state, login, missing database or schema, deadlock, privileges and missing tables,
// resources, locks, shutdown, system, configuration and internal errors.
const ENVIRONMENT_STATES = /^(08|25|28|3D|3F|40|42|53|55|57|58|F0|XX)/;

/** Whether a `statement_timeout`, or an operator, cancelled the statement. */
export function isCancelled(error: unknown): boolean {
  return error instanceof DatabaseUnavailableError && error.code === '57014';
}

/** Whether the statement names a table that does not exist. */
export function isMissingTable(error: unknown): boolean {
  return error instanceof DatabaseUnavailableError && error.code === '42P01';
}

/** Whether the server refused a statement for the values in it. */
export function isDataError(error: unknown): error is pg.DatabaseError {
  return error instanceof pg.DatabaseError && !ENVIRONMENT_STATES.test(error.code ?? 'XX');
}
