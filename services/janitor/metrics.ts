import { Counter, Gauge, type Registry } from 'prom-client';
import type { Database } from '../../shared/postgres/client/database.js';
import { JanitorRun } from '../../shared/postgres/entities/index.js';
import type { Tally } from './sweep.js';

// Well within the time that Prometheus gives a scrape.
const SCRAPE_DEADLINE_MS = 4000;

async function lastRunSeconds(database: Database): Promise<number> {
  const newest = { orderBy: { finished_at: 'desc' }, limit: 1 } as const;
  const [run] = await database.read((em) => em.findAll(JanitorRun, newest), { deadlineMs: SCRAPE_DEADLINE_MS });
  return run ? run.finished_at.getTime() / 1000 : 0;
}

/** Registers the janitor's metrics, and gives the function that counts a batch. */
export function registerMetrics(registry: Registry, database: Database): (tally: Tally) => void {
  new Gauge({
    name: 'belfry_janitor_last_run_timestamp_seconds',
    help: 'When any janitor last finished a pass; 0 if none has.',
    registers: [registry],
    async collect(): Promise<void> {
      // While PostgreSQL is unavailable, the last known value stays.
      const seconds = await lastRunSeconds(database).catch(() => undefined);
      if (seconds !== undefined) this.set(seconds);
    },
  });
  const deleted = new Counter({
    name: 'belfry_janitor_deleted_total',
    help: 'Rows that this janitor deleted or trimmed, by chore.',
    labelNames: ['what'],
    registers: [registry],
  });
  return ({ name, rows }) => deleted.inc({ what: name }, rows);
}
