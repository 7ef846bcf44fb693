import { Cron } from 'croner';
import { type Catalog, defaultsOf } from '../../shared/catalog/catalog.js';
import { fixedOffsetOf } from '../../shared/catalog/time-zone.js';
import { UsageError } from '../../shared/contract/errors.js';
import type { Settings } from '../../shared/runtime/settings.js';
import { pause } from '../../shared/runtime/time.js';

/** Reads `JANITOR_SCHEDULE` in the default time zone, or throws a `UsageError`. */
export function readSchedule(settings: Settings, catalog: Catalog): Cron {
  const timezone = defaultsOf(catalog, settings).timeZone;
  const utcOffset = fixedOffsetOf(timezone);
  try {
    const schedule = new Cron(settings.get('JANITOR_SCHEDULE'), utcOffset === undefined ? { timezone } : { utcOffset });
    if (schedule.nextRuns(2).length < 2 || schedule.getOnce()) throw new Error('it does not recur');
    return schedule;
  } catch (error) {
    throw new UsageError(`JANITOR_SCHEDULE must be a cron expression like "0 3 * * *": ${(error as Error).message}`);
  }
}

/** Waits for the schedule's next time, and gives false if `stopping` aborts first. */
export async function waitForNextRun(schedule: Cron, stopping: AbortSignal): Promise<boolean> {
  const at = schedule.nextRun()?.getTime() ?? Infinity;
  // One long timer would be wrong after the clock is set, or after the machine was suspended.
  while (Date.now() < at && !stopping.aborted) await pause(Math.min(at - Date.now(), 60_000), stopping);
  return !stopping.aborted;
}
