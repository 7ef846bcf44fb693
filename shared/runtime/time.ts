import { setTimeout } from 'node:timers/promises';

/** Waits for the time to pass or the signal to abort, whichever comes first. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => undefined);
}
