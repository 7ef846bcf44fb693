import type { Database } from '../../../shared/postgres/client/database.js';
import type { ExportFile, FileRecord } from './export-file.js';
import { type Erased, findStored, type KeyedStored, readErased, type Stored, scanStored } from './stored.js';
import { ID_FIELDS, type Key, type MemberKey, type Table, type Value } from './tables.js';

/** What a comparison goes by. */
export interface Rules {
  /** What was published after this time wins over the file. */
  takenAt?: Date;
  prune?: boolean;
  /** The prefix of the groups to prune, in place of those that the file names. */
  groups?: string;
}

/** One record in which the file and the directory differ. */
export interface Difference {
  /** `add`, `change` and `remove` are published. The others are the reasons for leaving a record as it is. */
  action: 'add' | 'change' | 'remove' | 'newer' | 'erased' | 'still_deleted';
  key: Key;
  stored?: Stored;
  /** What the file asks for. */
  values: Value[];
  /** Set for a change to a deleted record that the file lists, and cannot bring back. */
  staysDeleted?: boolean;
}

/** The differences among some records. */
export interface Compared {
  differences: Difference[];
  /** How many records of the file were compared. */
  listed: number;
  /** How many stored records were looked at for pruning. */
  prunable: number;
}

/** Whether two values are the same. Roles have no order. */
export function isSame(one: Value | undefined, other: Value | undefined): boolean {
  if (!Array.isArray(one) || !Array.isArray(other)) return one === other;
  const roles = new Set(other);
  return one.length === other.length && one.every((role) => roles.has(role));
}

const agrees = (values: Value[], stored: Stored): boolean =>
  values.every((value, index) => isSame(value, stored.values[index]));

/** Compares one file with the directory. */
class Comparison {
  private readonly table: Table;
  private readonly removalIndex: number;
  /** For each value, whether the file decides it. To be listed in a group is to be a member. */
  private readonly given: boolean[];

  constructor(
    private readonly file: ExportFile,
    private readonly rules: Rules,
    private readonly erased: Erased,
  ) {
    this.table = file.table;
    this.removalIndex = this.table.valueFields.indexOf(this.table.removal.field);
    this.given = this.table.valueFields.map((field) => file.has(field) || field === 'member');
  }

  /** The difference for a record of the file, if there is one. */
  ofListed([line, key, listed]: FileRecord, stored: Stored | undefined): Difference | undefined {
    const { table, file } = this;
    const values = stored
      ? listed.map((value, index) => (this.given[index] ? value : (stored.values[index] ?? null)))
      : listed;
    if (this.isErased(key)) return { action: 'erased', key, values };
    const namesErased = table.name === 'shops' && this.settleShop(values);
    if (!stored) {
      if (table.name === 'members' && this.isRemoved(values)) return undefined;
      if (table.kind && !file.has('enabled') && !this.isRemoved(values)) {
        throw file.refusal(line, `The directory lacks ${table.describe(key)}, so the file needs the column enabled.`);
      }
      return { action: 'add', key, values };
    }
    const staysDeleted = !this.given[this.removalIndex] && this.isRemoved(values);
    if (!agrees(values, stored)) {
      if (this.isNewer(stored)) return { action: 'newer', key, stored, values };
      return { action: 'change', key, stored, values, staysDeleted };
    }
    if (namesErased) return { action: 'erased', key, values };
    return staysDeleted ? { action: 'still_deleted', key, values } : undefined;
  }

  /** Whether a stored record is there, and belongs to what the file is a whole list of. */
  isPrunable({ key, values }: KeyedStored): boolean {
    if (this.isRemoved(values)) return false;
    if (this.table.name !== 'members') return true;
    const [groupKey, kind] = key as MemberKey;
    // A file with no column for customers says nothing about them.
    if (this.file.has('group') && !this.file.has(ID_FIELDS[kind])) return false;
    return this.rules.groups !== undefined || this.file.namesGroup(groupKey);
  }

  /** The difference for a stored record that the file lacks. */
  ofUnlisted(key: Key, stored: Stored): Difference {
    const values = stored.values.with(this.removalIndex, this.table.removal.value);
    return { action: this.isNewer(stored) ? 'newer' : 'remove', key, stored, values };
  }

  private isNewer({ publishedAt }: Stored): boolean {
    return publishedAt > (this.rules.takenAt?.getTime() ?? Infinity);
  }

  private isRemoved(values: Value[]): boolean {
    return values[this.removalIndex] === this.table.removal.value;
  }

  private isErased(key: Key): boolean {
    if (this.table.kind) return this.erased[this.table.kind].has(key[0] as string);
    const [, kind, id] = key as MemberKey;
    return this.table.name === 'members' && this.erased[kind].has(id);
  }

  /** Takes out the accounts that a shop cannot have: erased ones, and any if it is deleted. Says if one was erased. */
  private settleShop(values: Value[]): boolean {
    let namesErased = false;
    for (const [index, account] of values.entries()) {
      if (typeof account !== 'string') continue;
      const isErased = this.erased.account.has(account);
      if (isErased || this.isRemoved(values)) values[index] = null;
      namesErased ||= isErased;
    }
    return namesErased;
  }
}

/** Compares a file with the directory as it is now, a batch at a time. */
export async function* compare(database: Database, file: ExportFile, rules: Rules): AsyncGenerator<Compared> {
  const comparison = new Comparison(file, rules, await readErased(database));
  for (const records of file.batches()) {
    const keys = records.map(([, key]) => key);
    const stored = await findStored(database, file.table, keys);
    const differences = records.flatMap((record, index) => comparison.ofListed(record, stored[index]) ?? []);
    yield { differences, listed: records.length, prunable: 0 };
  }
  if (!rules.prune) return;
  for await (const rows of scanStored(database, file.table, rules.groups)) {
    const prunable = rows.filter((row) => comparison.isPrunable(row));
    const differences = prunable
      .filter(({ key }) => !file.lists(key))
      .map((row) => comparison.ofUnlisted(row.key, row));
    yield { differences, listed: 0, prunable: prunable.length };
  }
}
