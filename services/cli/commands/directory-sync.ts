import { setFlagsFromString } from 'node:v8';
import { InvalidArgumentError } from 'commander';
import type { Command } from '../command.js';
import type { SyncOptions } from '../directory-sync/options.js';

function parseCount(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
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
    .option('--max-prune <count>', 'how many records of each file may be pruned; by default a tenth, or 5', parseCount)
    .option('--yes', 'make the directory agree; without it, only print what differs')
    .limitOption('how many differences of each kind to list', 20)
    .jsonOption()
    .operatorOption()
    .operate(async (operator, options: SyncOptions) => {
      // Left alone, V8 lets garbage take 80 MB more over a million records.
      setFlagsFromString('--semi-space-growth-factor=1');
      setFlagsFromString('--heap-growing-percent=25');
      const { sync } = await import('../directory-sync/sync.js');
      await sync(operator, options);
    });
}
