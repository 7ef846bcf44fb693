import { setImmediate } from 'node:timers/promises';
import { TimeLimitError, withTimeLimit } from '../../shared/catalog/time-limit.js';

/** Setting a time limit starts a thread, so one limit covers as many events as fit in a slice of time. */
const SLICE_MS = 50;
const SLICE_LIMIT_MS = 300;
/** For an event that was interrupted, and gets a second try of its own. */
const ALONE_LIMIT_MS = 2000;

/** What some work gave, or what it threw. */
export type Result<Value> = { value: Value } | { error: unknown };

function tryWork<Value>(work: () => Value): Result<Value> {
  try {
    return { value: work() };
  } catch (error) {
    return { error };
  }
}

/**
 * Does work that runs catalog entries for each item, and gives a result for each. An entry that loops is stopped, and
 * its result is a `TimeLimitError`. It has to overrun twice for that, since a frozen process overruns once.
 */
export async function runEntries<Item, Value>(items: Item[], work: (item: Item) => Value): Promise<Result<Value>[]> {
  const results: Result<Value>[] = [];
  const workOnNext = (): Value => work(items[results.length] as Item);
  const runSlice = (): void => {
    const end = performance.now() + SLICE_MS;
    while (results.length < items.length && performance.now() < end) results.push(tryWork(workOnNext));
  };

  let aloneLimit = ALONE_LIMIT_MS;
  while (results.length < items.length) {
    const interrupted = 'error' in tryWork(() => withTimeLimit(SLICE_LIMIT_MS, runSlice));
    if (interrupted && results.length < items.length) {
      const result = tryWork(() => withTimeLimit(aloneLimit, workOnNext));
      results.push(result);
      // An entry that has looped once is likely to loop on more events of this batch.
      if ('error' in result && result.error instanceof TimeLimitError) aloneLimit = SLICE_LIMIT_MS;
    }
    // Probes and signals are answered between slices.
    if (results.length < items.length) await setImmediate();
  }
  return results;
}
