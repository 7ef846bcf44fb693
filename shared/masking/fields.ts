import { z } from 'zod';
import { clean, withoutDirectionControls, withoutOpenDirectionControls } from '../contract/text.js';
import { mask } from './mask.js';
import { isIdentifier } from './tokens.js';

/** The key of a field's metadata that exempts it from masking. It holds the field's `Kind`. */
export const EXEMPTION = 'belfry:exemption';

/** How a string reaches a template. It may compare an `identifier`. A `reference` is masked unless it looks like one. */
export type Kind = 'masked' | 'verbatim' | 'identifier' | 'reference';

/** An event's fields by name. */
export type Values = Record<string, unknown>;

/** Copies a field's value with each of its strings changed, however deep. */
type Walker = (value: unknown, change: (text: string, kind: Kind) => unknown) => unknown;

/** An event's fields as templates get them and as they were sent, and the way to the strings of each. */
export interface MaskedData {
  values: Values;
  unmasked: Values;
  fields: readonly { name: string; walk: Walker }[];
}

const isPlainObject = (value: unknown): value is Values =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

const mapValues = (object: object, change: (value: unknown, key: string) => unknown): object =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

function walkerOf(kind: Kind): Walker {
  return function walk(value, change): unknown {
    if (typeof value === 'string') return change(value, kind);
    if (Array.isArray(value)) return value.map((item) => walk(item, change));
    return isPlainObject(value) ? mapValues(value, (item) => walk(item, change)) : value;
  };
}

const asMasked = walkerOf('masked');
const asVerbatim = walkerOf('verbatim');

/** Follows a schema down to its fields. Whatever it cannot follow, such as a union, is masked throughout. */
function walkerFor(schema: z.core.$ZodType | undefined): Walker {
  const exemption = schema && z.globalRegistry.get(schema)?.[EXEMPTION];
  if (exemption === 'verbatim') return asVerbatim;
  if (exemption) return walkerOf(exemption as Kind);
  if (schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral) return walkerOf('identifier');
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault) {
    return walkerFor(schema.unwrap());
  }
  if (schema instanceof z.ZodPipe) return walkerFor(schema.in) === asVerbatim ? asVerbatim : asMasked;
  if (schema instanceof z.ZodArray) {
    const walkItem = walkerFor(schema.element);
    return (value, change) => (Array.isArray(value) ? value.map((item) => walkItem(item, change)) : value);
  }
  if (!(schema instanceof z.ZodObject)) return asMasked;
  // An object's schema may contain itself, so it is followed only as far as a value goes.
  return (value, change) =>
    isPlainObject(value) ? mapValues(value, (item, name) => walkerFor(schema.shape[name])(item, change)) : value;
}

function prepare(text: string, kind: Kind): string {
  if (kind === 'identifier') return withoutDirectionControls(text);
  if (kind === 'reference' && isIdentifier(text)) return text;
  return kind === 'verbatim' ? withoutOpenDirectionControls(clean(text)) : mask(withoutDirectionControls(clean(text)));
}

/** Makes the function that masks each of these fields once, for all of an event's languages and zones. */
export function createMasker(shape: Record<string, z.ZodType>): (data: Values) => MaskedData {
  const fields = Object.entries(shape).map(([name, schema]) => ({ name, walk: walkerFor(schema) }));
  return (unmasked) => {
    const values: Values = {};
    for (const { name, walk } of fields) values[name] = walk(unmasked[name], prepare);
    return { values, unmasked, fields };
  };
}

/** Every string that templates get. */
export function stringsOf({ values, fields }: MaskedData): { text: string; kind: Kind }[] {
  const strings: { text: string; kind: Kind }[] = [];
  for (const { name, walk } of fields) walk(values[name], (text, kind) => strings.push({ text, kind }));
  return strings;
}
