import type { Severity } from '../contract/constants.js';
import type { Catalog } from './catalog.js';
import { isOptional, jsonSchemaOf, type Shape } from './data.js';
import { SYSTEM_FIELDS } from './interpret.js';
import { inLocale } from './locale.js';

/** What a producer needs to know of a type. A type that notifies nobody has no category, severity or label. */
export interface TypeDescription {
  type: string;
  category: string | null;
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

/** Every type that can be published: the catalog's, then the directory's and the withdrawal. */
export function describeTypes(catalog: Catalog, locale: string | undefined): TypeDescription[] {
  return [
    ...Array.from(catalog.entries, ([type, entry]) => ({
      type,
      category: entry.category,
      severity: entry.severity,
      label: inLocale(entry.label, locale),
      ...describeFields(entry.data),
    })),
    ...Object.entries(SYSTEM_FIELDS).map(([type, shape]) => ({
      type,
      category: null,
      severity: null,
      label: null,
      ...describeFields(shape),
    })),
  ];
}
