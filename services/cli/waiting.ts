import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../shared/contract/errors.js';
import type { Outbox } from '../../shared/outbox/outbox.js';
import type { Database } from '../../shared/postgres/client/database.js';
import { type DatabaseStatus, readDatabaseStatus } from '../../shared/status/database.js';

const POLL_MS = 50;
/** How long nothing may move while a service is silent, as it is during a restart, and while none is. */
const SILENT_PATIENCE_MS = 5000;
const PATIENCE_MS = 60_000;

/** How often the status may be read. */
export const STATUS_POLL_MS = 500;

/** The events do not move on. The message says why. */
export class StalledError extends UsageError {}

function findSilent({ outboxes, writers }: DatabaseStatus, outbox: Outbox): string[] {
  const hasRelay = outboxes.some(({ id, relay }) => id === outbox.id && relay === 'alive');
  return [
    ...(hasRelay ? [] : [`No relay serves the outbox ${outbox.name}.`]),
    ...(writers.state === 'alive' ? [] : ['No writer is at work.']),
  ];
}

/** Polls how many of an outbox's events are left, until none is. It throws a `StalledError` if that stops changing. */
export async function waitForEvents(
  database: Database,
  outbox: Outbox,
  countLeft: () => Promise<number>,
  pollMs = POLL_MS,
): Promise<void> {
  let [previous, movedAt] = [0, 0];
  for (let left = await countLeft(); left > 0; left = await countLeft()) {
    if (left !== previous) [previous, movedAt] = [left, performance.now()];
    const stillMs = performance.now() - movedAt;
    if (stillMs < SILENT_PATIENCE_MS) {
      await sleep(pollMs);
      continue;
    }
    const silent = findSilent(await readDatabaseStatus(database), outbox);
    if (silent.length > 0) throw new StalledError(silent.join(' '));
    if (stillMs > PATIENCE_MS) throw new StalledError('No event has moved for a minute; see "belfry status".');
    await sleep(STATUS_POLL_MS);
  }
}
