// What the schemas of requests and answers are built from.
import { z } from 'zod';
import { EVENT_TYPE_PATTERN, TARGET_ID_PATTERN } from './constants.js';
import { HTTP_LIMITS } from './http-codes.js';
import { toRecipientId } from './ids.js';

/** A public field's description, in Chinese and in English. */
export function about(chinese: string, english: string): { description: string } {
  return { description: `${chinese} / ${english}` };
}

// Each message completes a sentence that begins with the parameter's name.
const NOT_POSITIVE = 'must be a whole number from 1';
const NOT_AN_ID = "must be a notification's id: digits, in a string if there are more than 15";
const NOT_A_TYPE = 'must be a notification type, such as order.shipped';
const NOT_A_TENANT = "must be a tenant's id: 1 to 128 printable characters, and not 0";
const NOT_A_TARGET_TYPE = 'must be a target type, such as order_detail';
const NOT_TARGET_IDS = `must be up to ${HTTP_LIMITS.targetIds} ids or keys of targets, separated by commas`;
const NOT_A_SEARCH = `must be text of up to ${HTTP_LIMITS.searchLength} characters`;

const BOOLEANS = new Map<unknown, boolean>(Object.entries({ true: true, false: false, 1: true, 0: false }));

/** The schema of a parameter that may be left out. */
export type Parameter<Value> = z.ZodOptional<z.ZodType<Value | undefined>>;

/** A parameter for which an empty value means none. `convert` turns what was sent into what is checked. */
export function optional<Value>(
  schema: z.ZodType<Value>,
  convert = (sent: unknown): unknown => sent,
): Parameter<Value> {
  const isEmpty = (sent: unknown): boolean => sent === '' || sent === undefined;
  return z.preprocess((sent) => (isEmpty(sent) ? undefined : convert(sent)), schema.optional()).optional();
}

function splitItems(sent: unknown): unknown[] {
  return [sent].flat().flatMap((item) => {
    if (item === '') return [];
    // Commas alone name nothing. They are kept, and so refused, because an empty list would mean "everything".
    return (typeof item === 'string' && item.match(/[^,]+/g)) || [item];
  });
}

/** A parameter whose items are repeated, separated by commas, or both. */
export function listOf<Item>(item: z.ZodType<Item>): Parameter<Item[]> {
  return optional(z.array(item), splitItems);
}

/** One of these values. A refusal lists them. */
export function oneOf<const Values extends readonly string[]>(values: Values): z.ZodType<Values[number]> {
  return z.enum(values, `must be one of ${values.join(', ')}`);
}

/** A parameter that is a whole number from 1. */
export const positive = optional(z.int(NOT_POSITIVE).min(1, NOT_POSITIVE), (sent) =>
  typeof sent === 'string' && /^\d+$/.test(sent) ? Math.min(Number(sent), Number.MAX_SAFE_INTEGER) : sent,
);

/** A parameter that is true or false. */
export const boolean = optional(z.boolean('must be true or false'), (sent) => BOOLEANS.get(idToText(sent)) ?? sent);

/** A parameter that an earlier answer gave. The query that uses it checks what is inside. */
export const opaque = optional(z.string('must be one string'));

/** In a JSON body, an id may be a number. */
export function idToText(sent: unknown): unknown {
  return Number.isSafeInteger(sent) ? String(sent) : sent;
}

/** A parameter that is a tenant's id. */
export const tenantId = optional(z.string(NOT_A_TENANT).refine(toRecipientId, NOT_A_TENANT), idToText);

/** A parameter that is a kind of target, also one that the catalog has dropped. */
export const targetType = optional(z.string(NOT_A_TARGET_TYPE).regex(TARGET_ID_PATTERN, NOT_A_TARGET_TYPE));

/** A parameter that lists targets' ids or keys. */
export const targetIds = optional(
  z.array(z.string(NOT_TARGET_IDS).regex(TARGET_ID_PATTERN, NOT_TARGET_IDS)).max(HTTP_LIMITS.targetIds, NOT_TARGET_IDS),
  (sent) => splitItems(sent).map(idToText),
);

/** PostgreSQL's text can hold neither a NUL nor half of a surrogate pair. */
const SEARCH_PATTERN = new RegExp(`^[^\\0\\p{Cs}]{1,${HTTP_LIMITS.searchLength}}$`, 'u');

/** A parameter that has words to search for. Spaces alone are no search. */
export const searchText = optional(
  z.string(NOT_A_SEARCH).refine((text) => SEARCH_PATTERN.test(text), NOT_A_SEARCH),
  (sent) => (typeof sent === 'string' ? sent.trim() || undefined : sent),
);

/** A notification's id, as a request gives it. */
export const notificationId = z.string(NOT_AN_ID).regex(/^\d+$/, NOT_AN_ID);

/** A notification's type, as a request gives it. */
export const notificationType = z.string(NOT_A_TYPE).regex(EVENT_TYPE_PATTERN, NOT_A_TYPE);
