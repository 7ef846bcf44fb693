import { defaultsOf } from '../../../shared/catalog/catalog.js';
import { describeTypes, type TypeDescription } from '../../../shared/catalog/describe.js';
import { loadCatalog } from '../../../shared/catalog/load.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

function describe({ type, category, severity, label, fields }: TypeDescription): string[] {
  return [category ? `${type} (${category}, ${severity}): ${label}` : type, `  ${fields.join(', ')}`];
}

/** Runs `belfry catalog list`. */
export async function listCatalog(options: { json?: boolean }): Promise<void> {
  const settings = operatorSettings();
  const catalog = await loadCatalog(settings.optional('CATALOG'));
  const { locale } = defaultsOf(catalog, settings);
  printReport(describeTypes(catalog, locale), options, (types) => types.flatMap(describe));
}
