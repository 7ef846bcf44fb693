import type { Catalog } from '../../shared/catalog/catalog.js';
import { loadCatalog } from '../../shared/catalog/load.js';
import type { Database } from '../../shared/postgres/client/database.js';
import { CategoryRetention, JanitorRun } from '../../shared/postgres/entities/index.js';
import { raw } from '../../shared/postgres/orm.js';
import type { Settings } from '../../shared/runtime/settings.js';
import { listChores } from './chores.js';
import { combineRetention } from './retention.js';
import { countDue, type Query, sweep, type Tally } from './sweep.js';

/** How many passes `tb_janitor_run` remembers. */
export const KEPT_RUNS = 1000;

/** Enough for a slow disk. A connection that goes silent holds up the pass for this long. */
const BATCH_DEADLINE_MS = 20_000;
/** A dry run reads a whole table with one statement. */
const DRY_RUN_DEADLINE_MS = 10 * 60_000;

/** What the settings say about retention. */
export interface Policy {
  catalog: Catalog;
  /** Undefined keeps every audit event. */
  auditDays: number | undefined;
}

/** What a pass did, or in a dry run would do. */
export interface PassReport {
  dry_run: boolean;
  /** False if it was asked to stop first. Such a pass is not recorded. */
  finished: boolean;
  duration_ms: number;
  /** Rows, by the names of the chores. */
  deleted: Record<string, number>;
}

/** How to run a pass. */
export interface PassOptions {
  stopping: AbortSignal;
  dryRun?: boolean;
  /** Runs each step on the database. If it retries a step, the pass goes on from there and does not start again. */
  attempt?<Result>(step: () => Promise<Result>): Promise<Result>;
  /** Is told of every batch, also those of a pass that fails later. */
  onBatch?(tally: Tally): void;
}

/** Reads `CATALOG` and `AUDIT_RETENTION_DAYS`, or throws a `UsageError`. */
export async function readPolicy(settings: Settings): Promise<Policy> {
  const auditDays = settings.optional('AUDIT_RETENTION_DAYS');
  return { catalog: await loadCatalog(settings.optional('CATALOG')), auditDays };
}

function recordRun(database: Database, { duration_ms, deleted }: PassReport): Promise<void> {
  return database.transaction(async (em) => {
    const started_at = raw("now() - ? * interval '1 ms'", [duration_ms]);
    const id = await em.insert(JanitorRun, { started_at, deleted });
    await em.nativeDelete(JanitorRun, { id: { $lte: String(Number(id) - KEPT_RUNS) } });
  });
}

/** Does every chore once, and records the pass. */
export async function runPass(database: Database, policy: Policy, options: PassOptions): Promise<PassReport> {
  const { stopping, dryRun = false, attempt = (step) => step(), onBatch } = options;
  const deadlineMs = dryRun ? DRY_RUN_DEADLINE_MS : BATCH_DEADLINE_MS;
  const query: Query = (statement, values) => attempt(() => database.query(statement, values, { deadlineMs }));
  const startedAt = performance.now();
  const recorded = await attempt(() => database.read((em) => em.findAll(CategoryRetention)));
  const chores = listChores(combineRetention(policy.catalog, recorded), policy.auditDays);
  const deleted = Object.fromEntries(chores.flatMap((chore) => chore.names).map((name) => [name, 0]));

  for (const chore of chores) {
    if (stopping.aborted) break;
    for await (const tally of dryRun ? countDue(query, chore) : sweep(query, chore, stopping)) {
      deleted[tally.name] = (deleted[tally.name] ?? 0) + tally.rows;
      onBatch?.(tally);
    }
  }

  const duration_ms = Math.round(performance.now() - startedAt);
  const report = { dry_run: dryRun, finished: !stopping.aborted, duration_ms, deleted };
  if (report.finished && !dryRun) await attempt(() => recordRun(database, report));
  return report;
}
