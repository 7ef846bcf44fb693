import { Counter, Gauge, type Registry } from 'prom-client';
import type { Database } from '../../shared/database/database.js';
import { CHORES } from './pass.js';

const LAST_RUN = 'SELECT coalesce(extract(epoch FROM max(finished_at)), 0)::float8 AS seconds FROM tb_janitor_run';

/** Registers the janitor's metrics, and gives the function that counts a batch. */
export function registerMetrics(registry: Registry, database: Database): (chore: string, rows: number) => void {
  new Gauge({
    name: 'belfry_janitor_last_run_timestamp_seconds',
    help: 'When any janitor last finished a pass; 0 if none has.',
    registers: [registry],
    async collect(): Promise<void> {
      // While PostgreSQL is away, the last known value stands.
      const [row] = await database.query<{ seconds: number }>(LAST_RUN).catch(() => []);
      if (row) this.set(row.seconds);
    },
  });
  const deleted = new Counter({
    name: 'belfry_janitor_deleted_total',
    help: 'Rows that this janitor deleted or trimmed, by chore.',
    labelNames: ['what'],
    registers: [registry],
  });
  for (const { name } of CHORES) deleted.inc({ what: name }, 0);
  return (what, rows) => deleted.inc({ what }, rows);
}
