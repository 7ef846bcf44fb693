import type { Category, Locale, Severity } from '../contract/constants.js';
import type { Catalog } from './catalog.js';
import { isOptional, jsonSchemaOf, type Shape } from './data.js';
import { DIRECTORY_FIELDS } from './directory.js';
import { labelOf } from './entry.js';

/** What a producer needs to know of a type. A directory type notifies nobody, and has no category, severity or label. */
export interface TypeDescription {
  type: string;
  category: Category | null;
  severity: Severity | null;
  label: string | null;
  /** The names of its fields, with "?" after an optional one. */
  fields: string[];
  /** The JSON Schema of its data. */
  schema: Record<string, unknown>;
}

function describeFields(shape: Shape): Pick<TypeDescription, 'fields' | 'schema'> {
  return {
    fields: Object.entries(shape).map(([name, schema]) => (isOptional(schema) ? `${name}?` : name)),
    schema: jsonSchemaOf(shape),
  };
}

/** Every type that can be published: the catalog's, then the directory's. */
export function describeTypes(catalog: Catalog, locale: Locale): TypeDescription[] {
  return [
    ...Array.from(catalog.entries, ([type, entry]) => ({
      type,
      category: entry.category,
      severity: entry.severity,
      label: labelOf(entry, locale),
      ...describeFields(entry.data),
    })),
    ...Object.entries(DIRECTORY_FIELDS).map(([type, shape]) => ({
      type,
      category: null,
      severity: null,
      label: null,
      ...describeFields(shape),
    })),
  ];
}
