import { createContext, Script } from 'node:vm';

/** Synchronous work ran for longer than it was allowed to, and was ended. */
export class TimeLimitError extends Error {
  override readonly name = 'TimeLimitError';
}

const script = new Script('work()');
const context = createContext({ work: undefined });

/**
 * Runs synchronous work, and ends it with a `TimeLimitError` if it takes too long. Work that is ended runs none of its
 * `catch` or `finally` blocks. Each call starts a thread, so give it a batch of events at a time.
 */
export function withTimeLimit<Result>(milliseconds: number, work: () => Result): Result {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(milliseconds), displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new TimeLimitError(`The work did not end within ${milliseconds} ms.`);
  } finally {
    context.work = undefined;
  }
}
