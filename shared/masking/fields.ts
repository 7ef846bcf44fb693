import { z } from 'zod';
import type { Values } from '../contract/envelope.js';
import { clean, withoutDirectionControls, withoutOpenDirectionControls } from '../contract/text.js';
import { isIdentifier, mask } from './mask.js';

/** The key of a field's metadata that exempts it from masking. It holds the field's `Kind`. */
export const EXEMPTION = 'belfry:exemption';

/** How a string reaches a template. It may compare an `identifier`. A `reference` is masked unless it looks like one. */
export type Kind = 'masked' | 'verbatim' | 'identifier' | 'reference';

/** The kind of all the strings in a value, or the plan of each of an object's fields. */
type Plan = Kind | ((name: string) => Plan);

/** An event's fields as templates get them and as they were sent, and the plan of each. */
export type MaskedData = { values: Values; unmasked: Values; planFor(name: string): Plan };

/** Follows a schema down to its fields. Whatever it cannot follow, such as a union, is masked throughout. */
function planOf(schema: z.core.$ZodType | undefined): Plan {
  const exemption = schema && z.globalRegistry.get(schema)?.[EXEMPTION];
  if (exemption) return exemption as Kind;
  if (schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral) return 'identifier';
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return planOf(schema.unwrap());
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodArray) return planOf(schema.unwrap());
  if (schema instanceof z.ZodPipe && planOf(schema.in) === 'verbatim') return 'verbatim';
  // An object's schema may contain itself, so it is followed only as far as a value goes.
  return schema instanceof z.ZodObject ? (name) => planOf(schema.shape[name]) : 'masked';
}

/** Copies a field's value with each of its strings changed, however deep. */
export function mapStrings(value: unknown, plan: Plan, change: (text: string, kind: Kind) => string): unknown {
  if (typeof value === 'string') return change(value, typeof plan === 'string' ? plan : 'masked');
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, plan, change));
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const copy: Values = { ...value };
  for (const name in copy) copy[name] = mapStrings(copy[name], typeof plan === 'string' ? plan : plan(name), change);
  return copy;
}

/** A string as a template gets it. */
export function prepare(text: string, kind: Kind = 'masked'): string {
  if (kind === 'identifier') return withoutDirectionControls(text);
  if (kind === 'verbatim') return withoutOpenDirectionControls(clean(text));
  const plain = withoutDirectionControls(clean(text));
  return kind === 'reference' && isIdentifier(plain) ? plain : mask(plain);
}

/** Makes the function that masks each of these fields once, for all of an event's languages and zones. */
export function createMasker(shape: Record<string, z.ZodType>): (data: Values) => MaskedData {
  const plans = new Map(Object.entries(shape).map(([name, schema]) => [name, planOf(schema)]));
  const planFor = (name: string): Plan => plans.get(name) ?? 'masked';
  return (unmasked) => ({ values: mapStrings(unmasked, planFor, prepare) as Values, unmasked, planFor });
}
