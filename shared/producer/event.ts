import type { BUILT_IN_ENTRIES, TeamCatalog } from '../catalog/catalog.js';
import type { DataInput, Shape } from '../catalog/data.js';
import type { DIRECTORY_FIELDS } from '../catalog/directory.js';
import type { TargetType } from '../contract/constants.js';

/** The catalog of a team that has none of its own. */
export interface NoCatalog {
  entries: Record<never, never>;
  targetTypes: readonly never[];
}

type FieldsOf<Entries> = { [Type in keyof Entries]: Entries[Type] extends { data: infer Fields } ? Fields : never };

type FieldsByType<Team extends TeamCatalog> = typeof DIRECTORY_FIELDS &
  FieldsOf<Omit<typeof BUILT_IN_ENTRIES, keyof Team['entries']>> &
  FieldsOf<Team['entries']>;

/** Any event of the built-in catalog, of the directory or of a team's catalog; or, given a type, one of that type. */
export type BelfryEvent<
  Team extends TeamCatalog = NoCatalog,
  Type extends keyof FieldsByType<Team> = keyof FieldsByType<Team>,
> = {
  [Each in Type]: {
    /** 1 to 200 printable characters, the same at each retry. All producers share one id space, so prefix it. */
    event_id: string;
    type: Each;
    data: FieldsByType<Team>[Each] extends infer Fields extends Shape ? DataInput<Fields> : never;
  };
}[Type];

/** The built-in target types and a team's. */
export type TargetTypeOf<Team extends TeamCatalog> = TargetType | NonNullable<Team['targetTypes']>[number];
