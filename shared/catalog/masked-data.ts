import { z } from 'zod';
import type { Shape } from './data.js';
import { EXEMPTION } from './field.js';
import { mask, mayHoldSecret } from './mask.js';
import { clean, withoutDirectionControls, withoutOpenDirectionControls } from './text.js';

/** An event's fields as templates get them, and what `compose` needs to know of the strings in them. */
export interface MaskedData {
  values: Record<string, unknown>;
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

/** A masker that changes every string of a value, however deep. */
function forEachString(change: (text: string, notes: MaskedData) => string): Masker {
  return function walk(value, notes): unknown {
    if (typeof value === 'string') {
      const text = change(value, notes);
      notes.strings.push(text);
      return text;
    }
    if (Array.isArray(value)) return value.map((item) => walk(item, notes));
    if (!isPlainObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, notes)]));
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

function objectMasker(shape: Shape): Masker {
  const maskers = new Map(Object.entries(shape).map(([name, schema]) => [name, maskerFor(schema)]));
  return (value, notes) => {
    if (!isPlainObject(value)) return maskStrings(value, notes);
    const masked = { ...value };
    for (const name in value) masked[name] = (maskers.get(name) ?? maskStrings)(value[name], notes);
    return masked;
  };
}

function arrayMasker(maskItem: Masker): Masker {
  return (value, notes) =>
    Array.isArray(value) ? value.map((item) => maskItem(item, notes)) : maskStrings(value, notes);
}

/** Makes a masker on its first use, since an object's schema may contain itself. */
function lazily(create: () => Masker): Masker {
  let masker: Masker | undefined;
  return (value, notes) => {
    masker ??= create();
    return masker(value, notes);
  };
}

/** Follows a schema down to its fields. Whatever it cannot follow, such as a union, is masked throughout. */
function maskerFor(schema: z.core.$ZodType): Masker {
  const exemption = z.globalRegistry.get(schema)?.[EXEMPTION];
  if (exemption === 'verbatim') return keepVerbatim;
  if (exemption === 'identifier' || schema instanceof z.ZodEnum) return keepIdentifiers;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault) {
    return maskerFor(schema.unwrap());
  }
  if (schema instanceof z.ZodPipe) return maskerFor(schema.in) === keepVerbatim ? keepVerbatim : maskStrings;
  if (schema instanceof z.ZodObject) return lazily(() => objectMasker(schema.shape));
  if (schema instanceof z.ZodArray) return arrayMasker(maskerFor(schema.element));
  return maskStrings;
}

/** Makes the function that masks each of these fields once, for all of an event's languages and zones. */
export function createMasker(fields: Shape): (data: Record<string, unknown>) => MaskedData {
  const maskers = Object.entries(fields).map(([name, schema]) => ({ name, maskField: maskerFor(schema) }));
  return (data) => {
    const notes: MaskedData = { values: {}, strings: [], masked: [], verbatim: [] };
    for (const { name, maskField } of maskers) notes.values[name] = maskField(data[name], notes);
    return notes;
  };
}
