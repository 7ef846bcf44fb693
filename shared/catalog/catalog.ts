import { z } from 'zod';
import { CATEGORIES, EVENT_TYPE_PATTERN, LOCALES, SEVERITIES, TARGET_TYPES } from '../contract/constants.js';
import { UsageError } from '../contract/errors.js';
import { APPROVAL_ENTRIES } from './entries/approval.js';
import { EXPIRY_ENTRIES } from './entries/expiry.js';
import { OPERATIONS_ENTRIES } from './entries/operations.js';
import type { Entry } from './entry.js';

/** The entries that Belfry comes with, by type. */
export const BUILT_IN_ENTRIES = { ...APPROVAL_ENTRIES, ...EXPIRY_ENTRIES, ...OPERATIONS_ENTRIES };

/** A team's own entries, which add to the built-in ones or replace them, and the new target types that they lead to. */
export interface TeamCatalog {
  entries: Readonly<Record<string, Entry>>;
  targetTypes?: readonly string[];
}

/** Every type of notification and of target that this installation knows. */
export interface Catalog {
  entries: ReadonlyMap<string, Entry>;
  targetTypes: ReadonlySet<string>;
}

const aFunction = z.custom((value) => typeof value === 'function', 'must be a function');
const byLocale = (value: z.ZodType): z.ZodType =>
  z
    .partialRecord(z.enum(LOCALES), value.optional())
    .refine((values) => Object.values(values).some(Boolean), `must have ${LOCALES.join(' or ')}`);

const entrySchema = z
  .strictObject({
    category: z.enum(CATEGORIES),
    severity: z.enum(SEVERITIES),
    label: byLocale(z.string().min(1)),
    data: z.record(z.string(), z.instanceof(z.ZodType, { error: 'must be a field, like field.text()' }), {
      error: 'must be a plain object of fields',
    }),
    recipients: aFunction,
    text: byLocale(aFunction),
    target: aFunction.optional(),
    severityOf: aFunction.optional(),
  })
  .refine(({ category, data }) => category !== 'expiry' || 'expires_at' in data, {
    error: 'must have expires_at, since the category is expiry',
    path: ['data'],
  });

const teamSchema = z.strictObject({
  entries: z.record(
    z
      .string()
      .regex(EVENT_TYPE_PATTERN)
      .regex(/^(?!directory\.)/),
    entrySchema,
    {
      error: ({ code }) =>
        code === 'invalid_key'
          ? 'a type must be dot-separated words of letters, digits, "_" and "-", and not start with "directory."'
          : undefined,
    },
  ),
  targetTypes: z.array(z.string().regex(/^[\w-]{1,100}$/, 'must be letters, digits, "_" and "-"')).optional(),
});

/** The built-in catalog with a team's laid over it. Throws a `UsageError` that names the first mistake in the team's. */
export function buildCatalog(team: TeamCatalog = { entries: {} }): Catalog {
  const issue = teamSchema.safeParse(team).error?.issues[0];
  if (issue) throw new UsageError(`${z.core.toDotPath(issue.path) || 'the catalog'}: ${issue.message}`);
  return {
    entries: new Map<string, Entry>(Object.entries({ ...BUILT_IN_ENTRIES, ...team.entries })),
    targetTypes: new Set([...TARGET_TYPES, ...(team.targetTypes ?? [])]),
  };
}
