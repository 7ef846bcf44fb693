import type { Progress } from '../progress.js';
import { counted } from '../terminal.js';
import { type Compared, type Difference, isSame } from './compare.js';
import type { ExportFile } from './export-file.js';
import type { Table, Value } from './tables.js';

/** Unasked, `--prune` removes up to this share of what a file stands for, or this many records if that is more. */
const PRUNE_SHARE = 0.1;
const PRUNE_RECORDS = 5;

type Action = Difference['action'];

/** One difference, with only the fields that differ. */
interface Example {
  action: Action;
  record: string;
  stored?: Record<string, Value>;
  wanted?: Record<string, Value>;
}

/** How one file differs from the directory: a count for each action, and the first examples of each. */
export interface FileReport extends Record<Action, number> {
  records: number;
  same: number;
  /** How many stored records `--prune` holds against the file. */
  prunable: number;
  unusable: ExportFile['unusable'];
  differences: Example[];
  /** Set if the file's last record makes a change, and has no line end. */
  may_be_cut_off?: true;
}

const PHRASES: Record<Action, { planned: string; done?: string }> = {
  add: { planned: 'to add', done: 'added' },
  change: { planned: 'to change', done: 'changed' },
  remove: { planned: 'to remove', done: 'removed' },
  newer: { planned: 'left: changed after --taken-at' },
  erased: { planned: 'left: erased' },
  still_deleted: { planned: 'left deleted: the file has no column deleted' },
};

function toExample(table: Table, { action, key, stored, values }: Difference): Example {
  const record = table.describe(key);
  if (!stored) return { action, record };
  const differing = [...table.valueFields.entries()].filter(([index]) => !isSame(values[index], stored.values[index]));
  const pick = (from: Value[]): Record<string, Value> =>
    Object.fromEntries(differing.map(([index, field]) => [field, from[index] ?? null]));
  return { action, record, stored: pick(stored.values), wanted: pick(values) };
}

const isOfOpenLastLine = ({ hasLastLineEnd, lastKey }: ExportFile, { action, key }: Difference): boolean =>
  !hasLastLineEnd && (action === 'add' || action === 'change') && key.every((part, index) => part === lastKey?.[index]);

/** Counts the differences of a file, and keeps the first `limit` of each action. */
export async function summarize(
  file: ExportFile,
  batches: AsyncIterable<Compared>,
  limit: number,
  progress: Progress,
): Promise<FileReport> {
  const counts = { add: 0, change: 0, remove: 0, newer: 0, erased: 0, still_deleted: 0 };
  const { records, unusable } = file;
  const report: FileReport = { records, same: 0, ...counts, prunable: 0, unusable, differences: [] };
  function count(difference: Difference): void {
    if (++report[difference.action] <= limit) report.differences.push(toExample(file.table, difference));
  }
  let compared = 0;
  for await (const { differences, listed, prunable } of batches) {
    compared += listed;
    report.prunable += prunable;
    if (listed > 0) {
      report.same += listed - differences.length;
      progress(`Comparing ${file.table.name}`, compared, records);
    } else progress(`Looking for ${file.table.name} to prune`, report.prunable);
    for (const difference of differences) {
      count(difference);
      if (isOfOpenLastLine(file, difference)) report.may_be_cut_off = true;
      if (difference.staysDeleted) count({ action: 'still_deleted', key: difference.key, values: difference.values });
    }
  }
  return report;
}

/** How many changes it takes to make the directory agree with a file. */
export const changesFor = ({ add, change, remove }: FileReport): number => add + change + remove;

/** How many records a file may prune, and why no more. */
function pruneLimit(file: ExportFile, prunable: number, maxPrune?: number): [limit: number, cause: string] {
  if (maxPrune !== undefined) return [maxPrune, `--max-prune is ${maxPrune}`];
  if (file.records === 0) return [0, 'the file is empty'];
  if (!file.hasLastLineEnd) {
    return [Math.min(prunable / 2, PRUNE_RECORDS), "the file's last line has no line end, so it may be cut off"];
  }
  return [Math.max(prunable * PRUNE_SHARE, PRUNE_RECORDS), 'that is over a tenth, so the file may be cut off'];
}

/** Why a file must not be pruned by, if it looks empty or cut off. */
export function objectionToPruning(file: ExportFile, report: FileReport, maxPrune?: number): string | undefined {
  const { remove, prunable } = report;
  const [limit, cause] = pruneLimit(file, prunable, maxPrune);
  if (remove <= limit) return undefined;
  const advice = `If that is right, add --max-prune ${remove}.`;
  return `--prune would remove ${remove} of ${prunable} ${file.table.name}, and ${cause}. ${advice}`;
}

function describeExample({ record, stored = {}, wanted = {} }: Example): string {
  const changes = Object.keys(wanted).map(
    (field) => `${field} ${JSON.stringify(stored[field])} -> ${JSON.stringify(wanted[field])}`,
  );
  return changes.length > 0 ? `${record}: ${changes.join(', ')}` : record;
}

/** A file's report, for people. */
export function describeFile(name: string, report: FileReport, isDone: boolean): string[] {
  const lines = [`${name}: ${counted(report.records, 'record')} in the file, ${report.same} the same`];
  for (const [action, { planned, done = planned }] of Object.entries(PHRASES)) {
    const count = report[action as Action];
    if (count === 0) continue;
    const examples = report.differences.filter((example) => example.action === action);
    lines.push(`  ${count} ${isDone ? done : planned}`, ...examples.map((each) => `    ${describeExample(each)}`));
    if (count > examples.length) lines.push(`    and ${count - examples.length} more`);
  }
  if (report.records === 0) lines.push('  the file is empty: check that its export succeeded');
  if (report.may_be_cut_off) lines.push('  the last line makes a change and has no line end: check that it is whole');
  const { count, first } = report.unusable;
  if (count > 0) lines.push(`  ${counted(count, 'unusable value')} taken as absent, first at ${first}`);
  return lines;
}
