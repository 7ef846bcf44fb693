import { setTimeout } from 'node:timers/promises';

/** Waits for the time to pass or the signal to abort, whichever comes first. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => undefined);
}

let formattedAt = 0;
let formatted = '';

/** The time in ISO 8601. Formatting takes over a microsecond, so the calls of one millisecond share the result. */
export function isoNow(): string {
  const now = Date.now();
  if (now !== formattedAt) {
    formattedAt = now;
    formatted = new Date(now).toISOString();
  }
  return formatted;
}

/** How often a lease is renewed or asked for. A renewal is also the heartbeat that the status expects every few seconds. */
export function renewalMs(leaseSeconds: number): number {
  return Math.min((leaseSeconds * 1000) / 5, 2000);
}
