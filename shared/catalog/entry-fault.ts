import { InvalidEventError } from '../contract/errors.js';

const BUILT_IN_ERRORS = [TypeError, RangeError, ReferenceError, SyntaxError];

/** The reason for an event of which its catalog entry made something unusable. */
export function entryFault(fault: string, options?: ErrorOptions): InvalidEventError {
  return new InvalidEventError(`The catalog entry ${fault}.`, options);
}

/**
 * Runs one of an entry's functions. The reason for an error names only its class, since its message may hold the
 * event's data. The error itself is the `cause`.
 */
export function callEntry<Result>(name: string, call: () => Result): Result {
  let result: Result;
  try {
    result = call();
  } catch (cause) {
    const known = BUILT_IN_ERRORS.find((kind) => cause instanceof kind);
    throw entryFault(`threw ${known ? `a ${known.name}` : 'an error'} in ${name}()`, { cause });
  }
  if (!(result instanceof Promise)) return result;
  // An unhandled rejection would end the process.
  result.catch(() => undefined);
  throw entryFault(`returned a promise from ${name}(), which must not be async`);
}

/** Runs code that reads what an entry returned, where a getter may throw. It throws only an `InvalidEventError`. */
export function blamingEntry<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    throw cause instanceof InvalidEventError ? cause : entryFault('returned something that cannot be read', { cause });
  }
}
