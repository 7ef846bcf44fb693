import { Database } from '../../shared/postgres/client/database.js';
import { waitForSchema } from '../../shared/postgres/migrate/schema-check.js';
import { runLoop } from '../../shared/runtime/loop.js';
import type { Service } from '../../shared/runtime/service.js';
import { listChores } from './chores.js';
import { registerMetrics } from './metrics.js';
import { type PassOptions, readPolicy, runPass } from './pass.js';
import { combineRetention } from './retention.js';
import { readSchedule, waitForNextRun } from './schedule.js';

/** Retention, on `JANITOR_SCHEDULE`. */
export const service: Service = {
  name: 'janitor',
  opsPort: 9464,
  async start(context) {
    const { settings, log, stopping } = context;
    const policy = await readPolicy(settings);
    const schedule = readSchedule(settings, policy.catalog);
    const database = new Database(settings);
    context.defer(() => database.close());
    const onBatch = registerMetrics(context.metrics, database);
    const chores = listChores(combineRetention(policy.catalog, []), policy.auditDays);
    // A counter that starts at 0 lets Prometheus see its first increase.
    for (const name of chores.flatMap((chore) => chore.names)) onBatch({ name, rows: 0 });

    // Locking a row takes the UPDATE privilege.
    const writes = Object.fromEntries(chores.map((chore) => [chore.table, ['SELECT', 'UPDATE', 'DELETE'] as const]));
    await waitForSchema(context, database, { writes });
    log.info({ next_pass_at: schedule.nextRun() }, 'scheduled');
    const options: PassOptions = { stopping, onBatch, attempt: (step) => retrier.persist(step) };
    const retrier = runLoop(context, 'pass', async () => {
      if (await waitForNextRun(schedule, stopping)) log.info(await runPass(database, policy, options), 'pass ended');
      return 0;
    });
  },
};
