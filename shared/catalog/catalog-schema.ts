import { z } from 'zod';
import { DEAD_LETTER_TYPE, EVENT_TYPE_PATTERN, SEVERITIES } from '../contract/constants.js';
import { toLanguageTag } from '../contract/language.js';
import { LOCALE_RULE, toLocale } from './locale.js';
import { RESOLUTION_TYPE, WITHDRAWAL_TYPE, WITHDRAWALS_TYPE } from './selector.js';
import { TIME_ZONE_RULE, toTimeZone } from './time-zone.js';

const RESERVED_TYPES = [WITHDRAWAL_TYPE, WITHDRAWALS_TYPE, RESOLUTION_TYPE, DEAD_LETTER_TYPE];

const MAX_DAYS = 36_500;

/** An object whose keys pass a test, with one message for any that does not. */
function recordOf(isKey: (key: string) => boolean, rule: string, value: z.ZodType): z.ZodRecord {
  return z.record(z.string().refine(isKey), value, {
    error: ({ code }) => (code === 'invalid_key' ? rule : undefined),
  });
}

function byLocale(value: z.ZodType): z.ZodType {
  return recordOf((tag) => toLanguageTag(tag) !== undefined, LOCALE_RULE, value.optional()).refine(
    (values) => Object.values(values).some(Boolean),
    'must have at least one language',
  );
}

const aFunction = z.custom((value) => typeof value === 'function', 'must be a function');
const label = byLocale(z.string().min(1));
const name = z.string().regex(/^[\w-]{1,100}$/, 'must be letters, digits, "_" and "-"');

const category = z.strictObject({
  label,
  keptDays: z.int().min(1).max(MAX_DAYS),
  shownDays: z.number().positive().max(MAX_DAYS).optional(),
  customers: z.boolean().optional(),
  keptWhileShown: z.boolean().optional(),
  expiresAt: z.enum(['required', 'ignored']).optional(),
  icon: name.optional(),
  tab: label.optional(),
});

const entry = z.strictObject({
  category: z.string(),
  severity: z.enum(SEVERITIES),
  label,
  data: z.record(z.string(), z.instanceof(z.ZodType, { error: 'must be a field, like field.text()' }), {
    error: 'must be a plain object of fields',
  }),
  recipients: aFunction,
  text: byLocale(aFunction),
  target: aFunction.optional(),
  targetTypes: z.array(name).optional(),
  tenant: aFunction.optional(),
  details: aFunction.optional(),
  deliverAt: aFunction.optional(),
  bulk: z.boolean().optional(),
  severityOf: aFunction.optional(),
  thread: aFunction.optional(),
  canMute: z.boolean().optional(),
  listedFor: z.enum(['accounts', 'customers']).optional(),
  audited: z.boolean().optional(),
});

/** The form of a team's catalog. Its module may be plain JavaScript, so nothing else has checked it. */
export const teamCatalogSchema = z.strictObject({
  builtIn: z.boolean().optional(),
  locale: z.custom(toLocale, LOCALE_RULE).optional(),
  timeZone: z.custom(toTimeZone, TIME_ZONE_RULE).optional(),
  categories: recordOf(
    // The unread summary has a key for each category, beside "total".
    (key) => /^[a-z][a-z0-9_]{0,31}$/.test(key) && key !== 'total',
    'a category must be named by 1 to 32 small letters, digits and "_", starting with a letter, and not "total"',
    category,
  ).optional(),
  targetTypes: z.array(name).optional(),
  entries: recordOf(
    (type) => EVENT_TYPE_PATTERN.test(type) && !type.startsWith('directory.') && !RESERVED_TYPES.includes(type),
    `a type must be dot-separated words of letters, digits, "_" and "-", and not start with "directory." or be "${RESERVED_TYPES.join('" or "')}"`,
    entry,
  ).optional(),
});
