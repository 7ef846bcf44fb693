import { Database } from '../../shared/database/database.js';
import { waitForSchema } from '../../shared/database/schema-check.js';
import type { Service } from '../../shared/runtime/service.js';
import { pause } from '../../shared/runtime/time.js';
import { registerMetrics } from './metrics.js';
import { runPass } from './pass.js';
import { nextTurn, readSchedule } from './schedule.js';

const RETRY_MS = { first: 1000, longest: 30_000 };

/** Retention, on `JANITOR_SCHEDULE`. */
export const service: Service = {
  name: 'janitor',
  opsPort: 9464,
  async start(context) {
    const { settings, log, stopping } = context;
    const schedule = readSchedule(settings);
    const database = new Database(settings);
    context.defer(() => database.close());
    const onBatch = registerMetrics(context.metrics, database);

    async function passUntilDone(): Promise<void> {
      for (let delay = RETRY_MS.first; !stopping.aborted; delay = Math.min(delay * 2, RETRY_MS.longest)) {
        try {
          return log.info(await runPass(database, { stopping, onBatch }), 'pass ended');
        } catch (err) {
          log.warn({ err, retry_in_ms: delay }, 'pass failed');
          await pause(delay, stopping);
        }
      }
    }

    async function work(): Promise<void> {
      while (await nextTurn(schedule, stopping)) await passUntilDone();
    }

    await waitForSchema(context, database);
    log.info({ next_pass_at: schedule.nextRun() }, 'scheduled');
    const working = work();
    context.defer(() => working);
  },
};
