import type { TeamCatalog } from '../catalog/catalog.js';
import type { DataInput, Shape } from '../catalog/data.js';
import type { DIRECTORY_TYPES } from '../catalog/directory.js';
import type { Id } from '../catalog/field.js';
import type { PRESET } from '../catalog/preset/index.js';
import type { ERASURE_TYPES, RESOLUTION_TYPE, WITHDRAWAL_TYPE } from '../catalog/selector.js';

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

/** Either an account or a customer. */
type OnePerson = { account_id: Id; customer_id?: null } | { customer_id: Id; account_id?: null };

/** A key that narrows a selector takes no `null`, which would be refused. */
type Narrowing = (OnePerson | { account_id?: never; customer_id?: never }) &
  ({ tenant?: Id; all_tenants?: false } | { tenant?: null; all_tenants: true });

/** What a withdrawal or a resolution selects: an event, a target, or a person's rows in a tenant. */
type SelectorData<Type, Target> =
  | (Narrowing & { event_id: string; type?: null; target_type?: null; target_id?: null })
  | (Narrowing & { type: Type; target_type?: Target | null; target_id: Id; event_id?: null })
  | (Narrowing & { type?: never; target_type: Target; target_id: Id; event_id?: null })
  | (OnePerson & { tenant: Id; event_id?: never; type?: never; target_type?: never; target_id?: never });

type DataByType<Team extends TeamCatalog> = EntryData<EntriesOf<Team>> &
  DirectoryData &
  Record<'directory.member.changed', OnePerson> &
  Record<typeof WITHDRAWAL_TYPE | typeof RESOLUTION_TYPE, SelectorData<keyof EntriesOf<Team>, TargetTypeOf<Team>>>;

/** Any event of a catalog or of the directory, a withdrawal or a resolution; or, given a type, an event of that type. */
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
