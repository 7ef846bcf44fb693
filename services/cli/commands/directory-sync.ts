import { setFlagsFromString } from 'node:v8';
import { UsageError } from '../../../shared/contract/errors.js';
import { type Command, wholeNumber } from '../command.js';
import type { Rules } from '../directory-sync/compare.js';
import type { SyncOptions } from '../directory-sync/sync.js';
import { TABLES, type Table } from '../directory-sync/tables.js';
import { readInstant } from '../times.js';

/** The files that the options name. */
function readPaths(options: SyncOptions): [Table, string][] {
  const named = Object.values(TABLES).filter(({ name }) => options[name] !== undefined);
  if (named.length === 0) throw new UsageError('Give a file with --accounts, --customers, --shops or --members.');
  if (named.filter(({ name }) => options[name] === '-').length > 1) {
    throw new UsageError('Only one file can come from standard input.');
  }
  return named.map((table) => [table, options[table.name] as string]);
}

function readTakenAt(text: string): Date {
  // Times are kept to the millisecond, and a change within that very millisecond must win too.
  return new Date(readInstant('--taken-at', text).getTime() - 1);
}

/** The rules that the options set. */
function readRules({ takenAt, yes, prune, groups, members, maxPrune }: SyncOptions): Rules {
  if (yes && takenAt === undefined) {
    throw new UsageError('--yes needs --taken-at, a time before the export began, so that later changes win.');
  }
  if (maxPrune !== undefined && !prune) throw new UsageError('--max-prune goes with --prune.');
  if (groups !== undefined && !(prune && members)) throw new UsageError('--groups goes with --prune and --members.');
  if (groups?.trim() === '') throw new UsageError('--groups needs a prefix, such as "project:".');
  return { takenAt: takenAt === undefined ? undefined : readTakenAt(takenAt), prune, groups: groups?.trim() };
}

/** Declares `belfry directory sync`. */
export function addDirectorySync(directory: Command): void {
  directory
    .command('sync')
    .description('compare the directory with exports in CSV or JSON lines, and load or repair it')
    .option('--accounts <file>', 'account_id, enabled, deleted, roles, locale, time_zone; "-" is standard input')
    .option('--customers <file>', 'customer_id, enabled, deleted, locale, time_zone')
    .option('--shops <file>', 'shop_id, primary_account_id, salesperson_id, deleted')
    .option('--members <file>', 'group, account_id, customer_id, member')
    .option('--taken-at <time>', 'a time before the export began, with its zone; later changes win over the files')
    .option('--prune', 'also mark as deleted whom a file lacks, and take them out of the groups that it names')
    .option('--groups <prefix>', 'with --prune: prune all groups with this prefix, and no others')
    .option(
      '--max-prune <count>',
      'how many records of each file may be pruned; by default a tenth, or 5',
      wholeNumber(0),
    )
    .option('--yes', 'make the directory agree; without it, only print what differs')
    .limitOption('how many differences of each kind to list', 20)
    .jsonOption()
    .operatorOption()
    .operate(async (operator, options: SyncOptions) => {
      // Left alone, V8 lets garbage take 80 MB more over a million records.
      setFlagsFromString('--semi-space-growth-factor=1');
      setFlagsFromString('--heap-growing-percent=25');
      const { sync } = await import('../directory-sync/sync.js');
      await sync(operator, readPaths(options), readRules(options), options);
    });
}
