import type { TeamCatalog } from '../catalog/catalog.js';
import type { DataInput, Shape } from '../catalog/data.js';
import type { DIRECTORY_TYPES } from '../catalog/directory.js';
import type { ERASURE_TYPES } from '../catalog/erasure.js';
import type { Id } from '../catalog/field.js';
import type { PRESET } from '../catalog/preset/index.js';
import type { WITHDRAWAL_TYPE } from '../catalog/withdrawal.js';

/** The catalog of a team that has none of its own. */
export interface NoCatalog {
  entries: Record<never, never>;
  targetTypes: readonly never[];
}

/** What a team's catalog is laid over. */
type BaseOf<Team extends TeamCatalog> = Team extends { builtIn: false } ? NoCatalog : typeof PRESET;

type OwnEntries<Team extends TeamCatalog> = Team extends { entries: infer Entries } ? Entries : Record<never, never>;

type EntriesOf<Team extends TeamCatalog> = Omit<BaseOf<Team>['entries'], keyof OwnEntries<Team>> & OwnEntries<Team>;

type EntryData<Entries> = {
  [Type in keyof Entries]: Entries[Type] extends { data: infer Fields extends Shape } ? DataInput<Fields> : never;
};

type DirectoryTypes = typeof DIRECTORY_TYPES & typeof ERASURE_TYPES;

type DirectoryData = { [Type in keyof DirectoryTypes]: DataInput<DirectoryTypes[Type]['fields']> };

/** A membership is either an account's or a customer's. */
type OneMember = { account_id: Id; customer_id?: null } | { customer_id: Id; account_id?: null };

type WithdrawalData<Type> =
  { event_id: string; type?: null; target_id?: null } | { type: Type; target_id: Id; event_id?: null };

type DataByType<Team extends TeamCatalog> = EntryData<EntriesOf<Team>> &
  DirectoryData &
  Record<'directory.member.changed', OneMember> &
  Record<typeof WITHDRAWAL_TYPE, WithdrawalData<keyof EntriesOf<Team>>>;

/** Any event of a catalog or of the directory, or a withdrawal; or, given a type, an event of that type. */
export type BelfryEvent<
  Team extends TeamCatalog = NoCatalog,
  Type extends keyof DataByType<Team> = keyof DataByType<Team>,
> = {
  [Each in Type]: {
    /** 1 to 200 printable characters, the same at each retry. All producers share one id space, so prefix it. */
    event_id: string;
    type: Each;
    data: DataByType<Team>[Each];
  };
}[Type];

/** A team's target types, and the built-in ones unless it leaves them out. */
export type TargetTypeOf<Team extends TeamCatalog> =
  | BaseOf<Team>['targetTypes'][number]
  | (Team extends { targetTypes: readonly (infer Target extends string)[] } ? Target : never);
