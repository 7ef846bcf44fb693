import { z } from 'zod';
import { clean, withoutDirectionControls, withoutOpenDirectionControls } from '../contract/text.js';
import { mask, mayHoldSecret } from './mask.js';

/** The key of a field's metadata that exempts it from masking: as `verbatim` text, or as an `identifier`. */
export const EXEMPTION = 'belfry:exemption';

/** An event's fields as templates get them, and what `compose` needs to know of the strings in them. */
export interface MaskedData {
  values: Record<string, unknown>;
  unmasked: Record<string, unknown>;
  /** Every string. */
  strings: string[];
  /** The strings that may hold a label or the start of a secret. They have been masked. */
  masked: string[];
  /** The strings of `field.verbatim()`. */
  verbatim: string[];
}

/** Prepares one value for templates, and notes its strings. */
type Masker = (value: unknown, notes: MaskedData) => unknown;

const isPlainObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

const mapValues = (object: object, change: (value: unknown, key: string) => unknown): object =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** A masker that changes every string of a value, however deep. */
function forEachString(change: (text: string, notes: MaskedData) => string): Masker {
  return function walk(value, notes): unknown {
    if (typeof value === 'string') {
      const text = change(value, notes);
      notes.strings.push(text);
      return text;
    }
    if (Array.isArray(value)) return value.map((item) => walk(item, notes));
    return isPlainObject(value) ? mapValues(value, (item) => walk(item, notes)) : value;
  };
}

// A template may compare an id or a fixed word, or look it up, so those stay as they are.
const keepIdentifiers = forEachString(withoutDirectionControls);

const keepVerbatim = forEachString((typed, notes) => {
  const text = withoutOpenDirectionControls(clean(typed));
  notes.verbatim.push(text);
  return text;
});

const maskStrings = forEachString((typed, notes) => {
  const text = withoutDirectionControls(clean(typed));
  if (!mayHoldSecret(text)) return text;
  const masked = mask(text);
  notes.masked.push(masked);
  return masked;
});

/** Follows a schema down to its fields. Whatever it cannot follow, such as a union, is masked throughout. */
function maskerFor(schema: z.core.$ZodType | undefined): Masker {
  const exemption = schema && z.globalRegistry.get(schema)?.[EXEMPTION];
  if (exemption === 'verbatim') return keepVerbatim;
  if (exemption === 'identifier' || schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral)
    return keepIdentifiers;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault) {
    return maskerFor(schema.unwrap());
  }
  if (schema instanceof z.ZodPipe) return maskerFor(schema.in) === keepVerbatim ? keepVerbatim : maskStrings;
  if (schema instanceof z.ZodArray) {
    const maskItem = maskerFor(schema.element);
    return (value, notes) => (Array.isArray(value) ? value.map((item) => maskItem(item, notes)) : value);
  }
  if (!(schema instanceof z.ZodObject)) return maskStrings;
  // An object's schema may contain itself, so it is followed only as far as a value goes.
  return (value, notes) =>
    isPlainObject(value) ? mapValues(value, (item, name) => maskerFor(schema.shape[name])(item, notes)) : value;
}

/** Makes the function that masks each of these fields once, for all of an event's languages and zones. */
export function createMasker(fields: Record<string, z.ZodType>): (data: Record<string, unknown>) => MaskedData {
  const maskers = Object.entries(fields).map(([name, schema]) => ({ name, maskField: maskerFor(schema) }));
  return (data) => {
    const notes: MaskedData = { values: {}, unmasked: data, strings: [], masked: [], verbatim: [] };
    for (const { name, maskField } of maskers) notes.values[name] = maskField(data[name], notes);
    return notes;
  };
}
