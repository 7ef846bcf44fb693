import type { Severity } from '../contract/constants.js';
import type { Catalog } from './catalog.js';
import { isOptional, jsonSchemaOf, type Shape } from './data.js';
import type { Entry } from './entry.js';
import type { JsonSchema } from './field-schemas.js';
import { systemTypesOf } from './interpret.js';
import { inLocale } from './locale.js';

/** What a producer needs to know of a type. A type that notifies nobody has no category, severity or label. */
export interface TypeDescription {
  type: string;
  category: string | null;
  severity: Severity | null;
  label: string | null;
  /** Whether its rows may belong to a tenant. */
  has_tenant: boolean;
  /** Whether its rows may have details. */
  has_details: boolean;
  /** Whether its events may be reminders. */
  has_deliver_at: boolean;
  /** Whether it is written in the background. */
  bulk: boolean;
  /** The kinds of target that its entry says it leads to. */
  target_types: readonly string[];
  /** The names of its fields, with "?" after an optional one. */
  fields: string[];
  /** The JSON Schema of its data. */
  schema: Record<string, unknown>;
}

const namesOf = (shape: Shape): string[] =>
  Object.entries(shape).map(([name, schema]) => (isOptional(schema) ? `${name}?` : name));

/** Every type that can be published: the catalog's, then those that notify nobody. */
export function describeTypes(catalog: Catalog, locale: string | undefined): TypeDescription[] {
  const describe = (type: string, fields: Shape, schema: JsonSchema, entry?: Entry): TypeDescription => ({
    type,
    category: entry?.category ?? null,
    severity: entry?.severity ?? null,
    label: entry ? inLocale(entry.label, locale) : null,
    has_tenant: entry?.tenant !== undefined,
    has_details: entry?.details !== undefined,
    has_deliver_at: entry?.deliverAt !== undefined,
    bulk: entry?.bulk === true,
    target_types: entry?.targetTypes ?? [],
    fields: namesOf(fields),
    schema,
  });
  return [
    ...Array.from(catalog.entries, ([type, entry]) => describe(type, entry.data, jsonSchemaOf(entry.data), entry)),
    ...systemTypesOf(catalog).map(([type, { fields, schema }]) => describe(type, fields, schema())),
  ];
}
