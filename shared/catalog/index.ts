// The entry `belfry/catalog`: all that a team's own catalog module needs.
import { buildCatalog } from './catalog.js';
import type { Entry } from './entry.js';

export { z } from 'zod';
export type { Category, Locale, Severity, TargetType } from '../contract/constants.js';
export { BUILT_IN_ENTRIES as builtIn, type TeamCatalog } from './catalog.js';
export type { Data, DataInput, Shape } from './data.js';
export { type Entry, type EntryTarget, entry, type Recipients, type Text } from './entry.js';
export { type Field, field, type Id } from './field.js';
export type { Format } from './format.js';

/**
 * Declares a team's catalog, to be the default export of the module that `CATALOG` names. An entry with a built-in
 * type replaces that one. It throws at once if an entry is malformed.
 */
export function defineCatalog<Entries extends Record<string, Entry>, const Target extends string = never>(catalog: {
  entries: Entries;
  targetTypes?: readonly Target[];
}): { entries: Entries; targetTypes: readonly Target[] } {
  buildCatalog(catalog);
  return { entries: catalog.entries, targetTypes: catalog.targetTypes ?? [] };
}
