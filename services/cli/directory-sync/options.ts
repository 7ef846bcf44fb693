import { UsageError } from '../../../shared/contract/errors.js';
import { readInstant } from '../times.js';
import type { Rules } from './compare.js';
import { TABLES, type Table } from './tables.js';

/** The options of `belfry directory sync`. */
export interface SyncOptions extends Partial<Record<Table['name'], string>> {
  takenAt?: string;
  yes?: boolean;
  prune?: boolean;
  groups?: string;
  maxPrune?: number;
  limit: number;
}

/** The files that the options name. */
export function readPaths(options: SyncOptions): [Table, string][] {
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
export function readRules({ takenAt, yes, prune, groups, members, maxPrune }: SyncOptions): Rules {
  if (yes && takenAt === undefined) {
    throw new UsageError('--yes needs --taken-at, a time before the export began, so that later changes win.');
  }
  if (maxPrune !== undefined && !prune) throw new UsageError('--max-prune goes with --prune.');
  if (groups !== undefined && !(prune && members)) throw new UsageError('--groups goes with --prune and --members.');
  if (groups?.trim() === '') throw new UsageError('--groups needs a prefix, such as "project:".');
  return { takenAt: takenAt === undefined ? undefined : readTakenAt(takenAt), prune, groups: groups?.trim() };
}
