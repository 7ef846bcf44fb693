import pg from 'pg';
import { DriverException } from '../orm.js';

/** The database cannot do the work now. No event or request is to blame, and trying again later is right. */
export class DatabaseUnavailableError extends Error {
  override readonly name: string = 'DatabaseUnavailableError';
  /** The SQLSTATE, if the server answered at all. */
  readonly code: string | undefined;

  constructor(cause: unknown, summary = 'PostgreSQL is unavailable') {
    const { message, code } = cause as NodeJS.ErrnoException;
    super(`${summary}: ${message || code}`, { cause });
    this.code = cause instanceof pg.DatabaseError ? cause.code : undefined;
  }
}

/** The login lacks a privilege. The work waits until an operator grants it. */
export class MissingGrantError extends DatabaseUnavailableError {
  override readonly name = 'MissingGrantError';

  constructor(cause: unknown) {
    super(cause, "The database's login is missing a grant");
  }
}

/** The database is a replica, or was made read-only. */
export class ReadOnlyError extends DatabaseUnavailableError {
  override readonly name = 'ReadOnlyError';

  constructor(cause: unknown) {
    super(cause, 'The database is read-only, and Belfry needs the primary');
  }
}

/** A pooler sent a named statement to a server connection other than the one that prepared it. */
export class PreparedStatementError extends DatabaseUnavailableError {
  override readonly name = 'PreparedStatementError';

  constructor(cause: unknown) {
    const advice = "set DATABASE_PREPARED_STATEMENTS=off, or PgBouncer's max_prepared_statements to 200";
    super(cause, `A pooler refuses named prepared statements (${advice})`);
  }
}

/** The server or its pooler has no connection to spare. */
export class ConnectionLimitError extends DatabaseUnavailableError {
  override readonly name = 'ConnectionLimitError';

  constructor(cause: unknown) {
    const limits = "max_connections, and PgBouncer's max_client_conn (100 by default) and default_pool_size (20)";
    super(cause, `No connection is left (each process opens up to DATABASE_POOL_SIZE; compare ${limits})`);
  }
}

/** A sequence gives out ids that its table already has, or has no more. */
export class SequenceError extends DatabaseUnavailableError {
  override readonly name = 'SequenceError';

  constructor(cause: pg.DatabaseError) {
    const { table } = cause;
    const fix = `SELECT setval(pg_get_serial_sequence('${table}', 'id'), max(id)) FROM ${table}`;
    super(cause, table ? `The id sequence of ${table} is behind its rows (run "${fix}")` : 'A sequence is used up');
  }
}

/** PostgreSQL cannot run the SQL as it is written. That is never the fault of an event or of the server. */
export class StatementError extends Error {
  override readonly name = 'StatementError';
  /** The SQLSTATE. */
  readonly code: string | undefined;

  constructor(cause: pg.DatabaseError) {
    super(`Belfry's own SQL failed, which is a bug in Belfry unless its tables were altered: ${cause.message}`, {
      cause,
    });
    this.code = cause.code;
  }
}

// SQLSTATE classes: cardinality, data, constraints, size limits, and an exception raised by a function or trigger.
const DATA_STATES = /^(21|22|23|27|44|54|P0)/;
// SQLSTATE classes: an unsupported feature, and syntax, names or types.
const STATEMENT_STATES = /^(0A|42)/;

// A table, index, function or other object of that name exists.
const NAME_TAKEN_STATES = /^(42P07|42723|42710)$/;

// PgBouncer gives all of its errors one SQLSTATE.
const POOLER_IS_FULL = /no more connections allowed|query_wait_timeout/;

const STATE = {
  sequenceUsedUp: '2200H',
  uniqueViolation: '23505',
  readOnly: '25006',
  transactionTimeout: '25P04',
  unknownPreparedStatement: '26000',
  deadlock: '40P01',
  missingPrivilege: '42501',
  missingTable: '42P01',
  duplicatePreparedStatement: '42P05',
  tooManyConnections: '53300',
  lockTimeout: '55P03',
  cancelled: '57014',
};

function isSequenceFault({ code, constraint, detail }: pg.DatabaseError): boolean {
  const duplicateId = code === STATE.uniqueViolation && constraint?.endsWith('_pkey') && detail?.includes('(id)=');
  return duplicateId || code === STATE.sequenceUsedUp;
}

/** Whether the server refused a statement for the values in it. */
export function isDataError(error: unknown): error is pg.DatabaseError {
  return error instanceof pg.DatabaseError && DATA_STATES.test(error.code ?? '') && !isSequenceFault(error);
}

/** Whether the statement's deadline, or an operator, cancelled it on the server. */
export function isCancelled(error: unknown): boolean {
  return error instanceof DatabaseUnavailableError && error.code === STATE.cancelled;
}

/** Whether the login's `transaction_timeout` ended the connection. */
export function isTransactionTimeout(error: unknown): boolean {
  return error instanceof DatabaseUnavailableError && error.code === STATE.transactionTimeout;
}

/** Whether the statement gave up waiting for a lock. */
export function isLockTimeout(error: unknown): boolean {
  return error instanceof DatabaseUnavailableError && error.code === STATE.lockTimeout;
}

/** Whether the server ended the statement to resolve a deadlock. */
export function isDeadlock(error: unknown): boolean {
  return error instanceof DatabaseUnavailableError && error.code === STATE.deadlock;
}

/** Whether the statement creates something whose name is in use. */
export function isNameTaken(error: unknown): boolean {
  return error instanceof StatementError && NAME_TAKEN_STATES.test(error.code ?? '');
}

/** Whether the statement names a table that does not exist. */
export function isMissingTable(error: unknown): boolean {
  return error instanceof StatementError && error.code === STATE.missingTable;
}

/** Says whose fault an error of the driver is. A data error stays the server's own. */
export function classify(error: unknown): Error {
  if (!(error instanceof pg.DatabaseError)) return new DatabaseUnavailableError(error);
  if (isSequenceFault(error)) return new SequenceError(error);
  if (DATA_STATES.test(error.code ?? '')) return error;
  if (error.code === STATE.tooManyConnections || POOLER_IS_FULL.test(error.message))
    return new ConnectionLimitError(error);
  switch (error.code) {
    case STATE.missingPrivilege:
      return new MissingGrantError(error);
    case STATE.readOnly:
      return new ReadOnlyError(error);
    case STATE.unknownPreparedStatement:
    case STATE.duplicatePreparedStatement:
      return new PreparedStatementError(error);
    default:
      return STATEMENT_STATES.test(error.code ?? '') ? new StatementError(error) : new DatabaseUnavailableError(error);
  }
}

/** As `classify`, for what was thrown inside a transaction of MikroORM. The caller's own errors stay as they are. */
export function classifyOrmError(error: unknown): unknown {
  if (!(error instanceof DriverException || error instanceof pg.DatabaseError)) return error;
  // The message is "SQL - reason", then perhaps a line " - detail: ...". The SQL and the detail quote values.
  const [sqlAndReason = ''] = error.message.split(/\n - (?:detail|hint): /);
  const message = sqlAndReason.split(' - ').at(-1) ?? '';
  const { severity, code, table, column, constraint, detail } = error as pg.DatabaseError;
  if (!severity) return classify(new Error(message));
  const fields = { severity, code, table, column, constraint, detail };
  return classify(Object.assign(new pg.DatabaseError(message, 0, 'error'), fields));
}
