import { pathToFileURL } from 'node:url';
import { UsageError } from '../contract/errors.js';
import { buildCatalog, type Catalog } from './catalog.js';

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
