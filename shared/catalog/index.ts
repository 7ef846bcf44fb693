// The entry `belfry/catalog`: all that a team needs to write its own catalog, and to test it.
import { buildCatalog, type TeamCatalog } from './catalog.js';
import type { Entry } from './entry.js';
import { PRESET } from './preset/index.js';

export * from './authoring.js';
export type { TeamCatalog } from './catalog.js';
export { type Preview, type PreviewOptions, preview } from './preview.js';

/** The built-in entries by type, from which a team can derive its own. */
export const builtIn = PRESET.entries;

/** The name of a built-in category. */
export type Category = keyof typeof PRESET.categories;

/** A built-in target type. */
export type TargetType = (typeof PRESET.targetTypes)[number];

/** A BCP 47 language tag. */
export type Locale = string;

/** A team's catalog, with the exact types from which `belfry/producer` derives its events. */
export interface DefinedCatalog<Entries extends Record<string, Entry>, Target extends string, BuiltIn extends boolean>
  extends TeamCatalog {
  builtIn: BuiltIn;
  targetTypes: readonly Target[];
  entries: Entries;
}

/**
 * Declares a team's catalog, to be the default export of the module that `CATALOG` names. An entry with a built-in
 * type replaces that one. It throws at once if a category or an entry is malformed.
 */
export function defineCatalog<
  Entries extends Record<string, Entry> = Record<never, never>,
  const Target extends string = never,
  BuiltIn extends boolean = true,
>(
  catalog: Partial<DefinedCatalog<Entries, Target, BuiltIn>>,
): DefinedCatalog<NoInfer<Entries>, NoInfer<Target>, NoInfer<BuiltIn>> {
  buildCatalog(catalog);
  const { builtIn = true as BuiltIn, categories = {}, targetTypes = [], entries = {} as Entries } = catalog;
  return { ...catalog, builtIn, categories, targetTypes, entries };
}
