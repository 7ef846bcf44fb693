import { pathToFileURL } from 'node:url';
import type { Locale } from '../contract/constants.js';
import { UsageError } from '../contract/errors.js';
import { buildCatalog, type Catalog } from './catalog.js';
import { type Entry, inLocale } from './entry.js';

export type { Catalog, Entry };

/** The built-in catalog, with the entries of the module at `path` if there is one. A bad module is a `UsageError`. */
export async function loadCatalog(path: string | undefined): Promise<Catalog> {
  if (path === undefined) return buildCatalog();
  try {
    const { default: exported } = await import(pathToFileURL(path).href);
    if (!exported) throw new Error('it needs "export default defineCatalog({ ... })"');
    // TypeScript's CommonJS output wraps the default export once more.
    return buildCatalog(exported.default ?? exported);
  } catch (error) {
    const [cause] = String(error instanceof Error ? error.message : error).split(/\n| imported from /);
    throw new UsageError(`CATALOG (${path}) cannot be used: ${cause}.`, { cause: error });
  }
}

/** A type's name in a language, or in the other if the entry skips this one. */
export function labelOf(entry: Entry, locale: Locale): string {
  return inLocale(entry.label, locale);
}
