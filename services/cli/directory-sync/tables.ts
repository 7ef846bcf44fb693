import type { DIRECTORY_TYPES, DirectoryChange } from '../../../shared/catalog/directory.js';
import type { RecipientKind } from '../../../shared/contract/constants.js';
import { kindName } from '../person.js';

/** What identifies a record, as the values of its table's `keyColumns`. */
export type Key = string[];

/** One value of a record. */
export type Value = string | boolean | string[] | null;

/** Stands for any unusable value, in a file and in the directory. It is unusable too, so an event with it is noted. */
export const UNUSABLE = '(unusable)';

/** One part of the directory: how a file, an event and PostgreSQL each hold its records. */
export interface Table {
  /** The option that names its file. */
  name: 'accounts' | 'customers' | 'shops' | 'members';
  type: keyof typeof DIRECTORY_TYPES;
  /** The fields that identify a record. */
  keyFields: string[];
  /** The other fields. An event, a `DirectoryChange` and the stored row have the same names for them. */
  valueFields: string[];
  /** The flag that says whether a record is there, and the value that `--prune` gives it. */
  removal: { field: string; value: boolean };
  /** The kind of person that its records are. */
  kind?: RecipientKind;
  tableName: string;
  keyColumns: string[];
  keyOf(change: DirectoryChange): Key;
  /** The fields of an event that give a key. */
  keyData(key: Key): Record<string, unknown>;
  /** Such as "account 42". */
  describe(key: Key): string;
}

/** What the key of a group's membership begins with. Those of roles and shops follow their snapshots. */
export const GROUP_PREFIX = 'group:';

/** The field that holds the id of each kind of person. */
export const ID_FIELDS: Record<RecipientKind, string> = { account: 'account_id', personal_customer: 'customer_id' };

function snapshots(noun: 'account' | 'customer' | 'shop', valueFields: string[], kind?: RecipientKind): Table {
  const idField = `${noun}_id`;
  return {
    name: `${noun}s`,
    type: `directory.${noun}.changed`,
    keyFields: [idField],
    valueFields,
    removal: { field: 'deleted', value: true },
    kind,
    tableName: kind ? 'tb_directory_recipient' : 'tb_directory_shop',
    keyColumns: ['id'],
    keyOf: (change) => [change.id],
    keyData: ([id]) => ({ [idField]: id }),
    describe: ([id]) => `${noun} ${id}`,
  };
}

/** The key of a membership. */
export type MemberKey = [groupKey: string, kind: RecipientKind, id: string];

const members: Table = {
  name: 'members',
  type: 'directory.member.changed',
  keyFields: ['group', 'account_id', 'customer_id'],
  valueFields: ['member'],
  removal: { field: 'member', value: false },
  tableName: 'tb_directory_member',
  keyColumns: ['group_key', 'kind', 'id'],
  keyOf: (change) => (change.kind === 'member' ? [GROUP_PREFIX + change.group, change.recipient_kind, change.id] : []),
  keyData: ([groupKey, kind, id]: MemberKey) => ({ group: groupKey.slice(GROUP_PREFIX.length), [ID_FIELDS[kind]]: id }),
  describe: ([groupKey, kind, id]: MemberKey) => `${kindName(kind)} ${id} in ${groupKey.slice(GROUP_PREFIX.length)}`,
};

/** The parts of the directory, in the order in which they are repaired. */
export const TABLES = {
  accounts: snapshots('account', ['enabled', 'deleted', 'roles', 'locale', 'time_zone'], 'account'),
  customers: snapshots('customer', ['enabled', 'deleted', 'locale', 'time_zone'], 'personal_customer'),
  shops: snapshots('shop', ['primary_account_id', 'salesperson_id', 'deleted']),
  members,
};
