import { randomBytes } from 'node:crypto';
import { SYNC_TYPE } from '../../../shared/catalog/directory.js';
import { UsageError } from '../../../shared/contract/errors.js';
import type { Outbox } from '../../../shared/outbox/outbox.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import { EventFeed } from '../event-feed.js';
import type { Operator } from '../operator.js';
import { type Progress, withProgress } from '../progress.js';
import { counted } from '../terminal.js';
import { waitForChangesUpTo } from '../waiting.js';
import { compare, type Difference, type Rules } from './compare.js';
import { ExportFile } from './export-file.js';
import { changesFor, describeFile, type FileReport, objectionToPruning, summarize } from './report.js';
import { countPublishedAt } from './stored.js';
import type { Table } from './tables.js';

/** A change loses if an earlier one with a higher version arrives meanwhile. The next round takes that version. */
const MAX_ROUNDS = 3;

/** The options of `belfry directory sync`. */
export interface SyncOptions extends Partial<Record<Table['name'], string>> {
  takenAt?: string;
  yes?: boolean;
  prune?: boolean;
  groups?: string;
  maxPrune?: number;
  limit: number;
}

/** The report of each file, by its option's name. */
type Reports = Record<string, FileReport>;

/** One run of the command, once its files are read. */
interface Run {
  operator: Operator;
  database: Database;
  files: ExportFile[];
  rules: Rules;
  options: SyncOptions;
  progress: Progress;
}

const countChanges = (reports: Reports): number =>
  Object.values(reports).reduce((sum, each) => sum + changesFor(each), 0);

const objections = (files: ExportFile[], reports: Reports, { maxPrune }: SyncOptions): string[] =>
  files.flatMap((file) => objectionToPruning(file, reports[file.table.name] as FileReport, maxPrune) ?? []);

async function compareAll({ database, files, rules, options, progress }: Run): Promise<Reports> {
  const reports: Reports = {};
  for (const file of files) {
    reports[file.table.name] = await summarize(file, compare(database, file, rules), options.limit, progress);
  }
  return reports;
}

/** The stored version lets the team's next event apply. `taken_at` lets one of that same version win, if it is later. */
function toRecord(table: Table, { key, stored, values }: Difference, taken_at: string): object {
  const data = table.keyData(key);
  data.version = stored?.version ?? 0;
  data.taken_at = taken_at;
  for (const [index, field] of table.valueFields.entries()) data[field] = values[index] ?? undefined;
  return data;
}

/** Compares once more, to publish what differs without holding it all. Returns whether every change was applied. */
async function publishRound(run: Run, feed: EventFeed, reports: Reports, takenAt: Date): Promise<boolean> {
  const files = run.files.filter(({ table }) => changesFor(reports[table.name] as FileReport) > 0);
  const tables = files.map(({ table }) => table);
  const appliedBefore = await countPublishedAt(run.database, tables, takenAt);
  const publishedBefore = feed.published;
  const taken_at = takenAt.toISOString();
  for (const file of files) {
    const prune = (reports[file.table.name] as FileReport).remove > 0;
    for await (const { differences } of compare(run.database, file, { ...run.rules, prune })) {
      const due = differences.filter(({ action }) => action === 'add' || action === 'change' || action === 'remove');
      const records = due.map((difference) => toRecord(file.table, difference, taken_at));
      if (records.length > 0) await feed.publish(records, (some) => ({ type: file.table.type, records: some }));
      run.progress('Publishing', feed.published - publishedBefore, countChanges(reports));
    }
  }
  await feed.waitUntilLeft(0);
  const applied = (await countPublishedAt(run.database, tables, takenAt)) - appliedBefore;
  return applied === feed.published - publishedBefore;
}

/** Makes the directory agree, and returns how it differed. */
async function repair(run: Run, feed: EventFeed, takenAt: Date): Promise<Reports> {
  const { operator, options } = run;
  run.progress('Waiting for earlier changes', 0);
  // Applied after the comparison, an earlier change with a higher version would win over the file.
  const explain = (cause: string): string => `Events from before --taken-at still wait. ${cause}`;
  await waitForChangesUpTo({ operator, outbox: feed.outbox, explain }, takenAt);
  const found = await compareAll(run);
  const [objection] = objections(run.files, found, options);
  if (objection) throw new UsageError(objection);

  // The audit names nobody, so that an erasure need not look there.
  const counts = Object.entries(found).map(([name, { differences, unusable, ...numbers }]) => [name, numbers]);
  const { prune, groups, maxPrune: max_prune } = options;
  const detail = { taken_at: options.takenAt, prune, groups, max_prune, event_id_prefix: feed.kind.prefix };
  await operator.transaction((em) =>
    operator.audit(em, 'sync', [{ detail: { ...detail, ...Object.fromEntries(counts) } }]),
  );

  for (let round = 1, left = found; countChanges(left) > 0; round++) {
    if (round > MAX_ROUNDS) {
      const still = counted(countChanges(left), 'record');
      throw new UsageError(
        `The directory still differs in ${still}; see "belfry status" and "belfry dead-letters list".`,
      );
    }
    if (await publishRound(run, feed, left, takenAt)) break;
    left = await compareAll(run);
  }
  return found;
}

/** Goes by the clock that gives events their time. */
async function refuseFuture({ database }: Outbox, takenAt: Date): Promise<void> {
  const [clock] = await database.query<{ now: string }>('SELECT clock_timestamp() AS now');
  const now = new Date(clock?.now as string);
  if (takenAt > now) {
    throw new UsageError(`--taken-at is in the future: the database's time is ${now.toISOString()}. Check its zone.`);
  }
}

function openFeed(operator: Operator, outbox: Outbox): EventFeed {
  const prefix = `sync-${randomBytes(6).toString('hex')}-`;
  const unfinished = (): string => 'The directory does not agree yet.';
  return new EventFeed(operator, outbox, { prefix, type: SYNC_TYPE, noun: 'change', unfinished });
}

function conclusion(files: ExportFile[], reports: Reports, options: SyncOptions): string[] {
  const changes = countChanges(reports);
  const left = Object.values(reports).reduce((sum, each) => sum + each.newer + each.erased + each.still_deleted, 0);
  const agrees = `The directory agrees${left > 0 ? `, except for the ${counted(left, 'record')} left` : ''}.`;
  if (options.yes || changes === 0) return [agrees];
  const needed = options.takenAt === undefined ? '--yes and --taken-at' : '--yes';
  return [
    ...objections(files, reports, options),
    `Nothing was changed. Add ${needed} to publish ${counted(changes, 'change')}.`,
  ];
}

/** Runs `belfry directory sync`. */
export async function sync(
  operator: Operator,
  paths: [Table, string][],
  rules: Rules,
  options: SyncOptions,
): Promise<void> {
  const { takenAt } = rules;
  const { stdin, stderr } = operator.terminal;
  const database = await operator.database();
  let feed: EventFeed | undefined;
  if (takenAt) {
    const outbox = await (options.yes ? operator.servedOutbox() : operator.openOutbox());
    await refuseFuture(outbox, takenAt);
    if (options.yes) feed = openFeed(operator, outbox);
  }
  const files: ExportFile[] = [];
  let reports: Reports;
  try {
    reports = await withProgress(stderr, async (progress) => {
      for (const [table, path] of paths) files.push(await ExportFile.read(table, path, stdin, progress));
      const run = { operator, database, files, rules, options, progress };
      return feed && takenAt ? repair(run, feed, takenAt) : compareAll(run);
    });
  } catch (error) {
    if (error instanceof UsageError && !feed?.published) error.message += ' Nothing was published.';
    throw error;
  } finally {
    for (const file of files) file.close();
  }
  operator.print({ ...reports, published: feed?.published ?? 0 }, () => [
    ...Object.entries(reports).flatMap(([name, report]) => describeFile(name, report, Boolean(options.yes))),
    ...conclusion(files, reports, options),
  ]);
}
