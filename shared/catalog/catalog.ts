import { z } from 'zod';
import { UsageError } from '../contract/errors.js';
import { teamCatalogSchema } from './catalog-schema.js';
import type { CategoryDefinition } from './category.js';
import type { Entry } from './entry.js';
import { toLocale } from './locale.js';
import { PRESET } from './preset/index.js';
import { DEFAULT_TIME_ZONE, toTimeZone } from './time-zone.js';

/** A team's own catalog. Its categories and entries are added to the built-in ones, or replace those of the same name. */
export interface TeamCatalog {
  /** `false` leaves out the built-in categories, types and target types. */
  builtIn?: boolean;
  /** The language of people who have none. `LOCALE` overrides it. */
  locale?: string | undefined;
  /** The time zone of people who have none. `TIME_ZONE` overrides it. */
  timeZone?: string | undefined;
  categories?: Readonly<Record<string, CategoryDefinition>>;
  /** The kinds of page that its notifications lead to. */
  targetTypes?: readonly string[];
  entries?: Readonly<Record<string, Entry>>;
}

/** The language and time zone of people who have none. */
export interface Defaults {
  /** Undefined if nobody has chosen one. */
  locale: string | undefined;
  timeZone: string;
}

/** Every category, type of notification and type of target that this installation knows, in the order declared. */
export interface Catalog {
  categories: ReadonlyMap<string, CategoryDefinition>;
  entries: ReadonlyMap<string, Entry>;
  targetTypes: ReadonlySet<string>;
  defaults: Defaults;
}

const MAX_CATEGORIES = 16;

function mistake(path: PropertyKey[], message: string): UsageError {
  return new UsageError(`${z.core.toDotPath(path) || 'the catalog'}: ${message}`);
}

function checkNames({ categories, entries, targetTypes }: Catalog): void {
  if (categories.size === 0) throw mistake(['categories'], 'must have at least one, since builtIn is false');
  if (categories.size > MAX_CATEGORIES) {
    throw mistake(['categories'], `must be at most ${MAX_CATEGORIES}, counting any built-in ones`);
  }
  for (const [type, entry] of entries) {
    const category = categories.get(entry.category);
    if (!category) throw mistake(['entries', type, 'category'], `must be one of ${[...categories.keys()].join(', ')}`);
    if (category.expiresAt === 'required' && !('expires_at' in entry.data)) {
      throw mistake(['entries', type, 'data'], `must have expires_at, since the category is ${entry.category}`);
    }
    const unknown = entry.targetTypes?.find((name) => !targetTypes.has(name));
    if (unknown)
      throw mistake(['entries', type, 'targetTypes'], `has ${unknown}, which the catalog's targetTypes lack`);
  }
}

/** The built-in catalog with a team's laid over it. Throws a `UsageError` that names the first mistake in the team's. */
export function buildCatalog(team: TeamCatalog = {}): Catalog {
  const issue = teamCatalogSchema.safeParse(team).error?.issues[0];
  if (issue) throw mistake(issue.path, issue.message);
  const base: TeamCatalog = team.builtIn === false ? {} : PRESET;
  const entries = new Map(Object.entries(base.entries ?? {}));
  for (const [type, entry] of Object.entries(team.entries ?? {})) {
    // Rewording an audited type must not end its auditing.
    const inheritsAudit = entry.audited === undefined && entries.get(type)?.audited;
    entries.set(type, inheritsAudit ? { ...entry, audited: true } : entry);
  }
  const catalog: Catalog = {
    categories: new Map(Object.entries({ ...base.categories, ...team.categories })),
    entries,
    targetTypes: new Set([...(base.targetTypes ?? []), ...(team.targetTypes ?? [])]),
    defaults: { locale: toLocale(team.locale) ?? undefined, timeZone: toTimeZone(team.timeZone) ?? DEFAULT_TIME_ZONE },
  };
  checkNames(catalog);
  return catalog;
}

/** The catalog's own defaults, unless `LOCALE` or `TIME_ZONE` is set. */
export function defaultsOf(
  { defaults }: Catalog,
  settings: { given(name: 'LOCALE' | 'TIME_ZONE'): string | undefined },
): Defaults {
  return {
    locale: settings.given('LOCALE') ?? defaults.locale,
    timeZone: settings.given('TIME_ZONE') ?? defaults.timeZone,
  };
}
