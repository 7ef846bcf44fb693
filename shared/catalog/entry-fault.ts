import { InvalidEventError } from '../contract/errors.js';

const BUILT_IN_ERRORS = [TypeError, RangeError, ReferenceError, SyntaxError];

/** The reason for an event of which its catalog entry made something unusable. */
export function entryFault(fault: string): InvalidEventError {
  return new InvalidEventError(`The catalog entry ${fault}.`);
}

/** Runs one of an entry's functions. Of an error it tells only the class, since the message may hold the event's data. */
export function callEntry<Result>(name: string, call: () => Result): Result {
  let result: Result;
  try {
    result = call();
  } catch (error) {
    const known = BUILT_IN_ERRORS.find((kind) => error instanceof kind);
    throw entryFault(`threw ${known ? `a ${known.name}` : 'an error'} in ${name}()`);
  }
  if (!(result instanceof Promise)) return result;
  // Left alone, its rejection would end the process.
  result.catch(() => undefined);
  throw entryFault(`returned a promise from ${name}(), which must not be async`);
}
