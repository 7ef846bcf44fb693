import { type Category, DEFAULT_SHOWN_DAYS, type Locale, SEVERITIES, type Severity } from '../contract/constants.js';
import { InvalidEventError } from '../contract/errors.js';
import { toTargetId } from '../contract/ids.js';
import { type Audience, readAudience } from './audience.js';
import type { Catalog } from './catalog.js';
import { compose } from './compose.js';
import { createReader } from './data.js';
import { type Entry, type EntryTarget, inLocale, type Text } from './entry.js';
import { callEntry, entryFault } from './entry-fault.js';
import { createFormat, type Format } from './format.js';
import { DAY, parseTime, toStorableTime } from './time.js';

/** A notification that is ready to be written, once the directory has turned its audience into recipients. */
export interface Draft extends Audience, Text {
  category: Category;
  severity: Severity;
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
  expires_at: string | null;
}

/** Turns an event into a draft. It throws nothing but an `InvalidEventError`. */
export type Renderer = (type: string, data: Record<string, unknown>) => Draft;

/** The language and time zone that notifications are written in. */
export interface RenderOptions {
  locale: Locale;
  timeZone: string;
}

function checkTarget(target: EntryTarget, targetTypes: Catalog['targetTypes']): void {
  if (!targetTypes.has(target.type)) throw entryFault('gave a target.type that targetTypes does not declare');
  // A page that needs neither is named by its type alone.
  if (('id' in target || 'key' in target) && (target.id ?? target.key ?? null) === null) {
    throw entryFault('gave a target with neither an id nor a key');
  }
}

function targetPart(target: EntryTarget | null | undefined, part: 'id' | 'key'): string | null {
  const value = target?.[part];
  if (value === undefined || value === null) return null;
  const id = toTargetId(value);
  if (id === undefined)
    throw entryFault(`gave a target.${part} that is not 1 to 128 letters, digits, "_", "." and "-"`);
  return id;
}

function expiryOf(category: Category, given: unknown): string | null {
  if (category === 'approval') return null;
  if (category === 'sync' || (category === 'system' && given === undefined)) {
    return toStorableTime(Date.now() + DEFAULT_SHOWN_DAYS * DAY);
  }
  if (given === undefined) throw new InvalidEventError('data.expires_at is missing.');
  const time = typeof given === 'string' ? parseTime(given) : given;
  if (time instanceof Date && !Number.isNaN(time.getTime())) return toStorableTime(time.getTime());
  throw new InvalidEventError('data.expires_at must be an RFC 3339 time with an offset.');
}

function compile(
  entry: Entry,
  targetTypes: Catalog['targetTypes'],
  locale: Locale,
  format: Format,
): (data: Record<string, unknown>) => Draft {
  const { category } = entry;
  const read = createReader(entry.data);
  const template = inLocale(entry.text, locale);
  const write = (data: Record<string, unknown>): Text => template(data, format);
  return (raw) => {
    const data = read(raw);
    const named = callEntry('recipients', () => entry.recipients(data));
    const { accounts, customers, roles, shops } = readAudience(named, category);
    const severity = callEntry('severityOf', () => entry.severityOf?.(data)) ?? entry.severity;
    if (!SEVERITIES.includes(severity)) throw entryFault(`gave a severity other than ${SEVERITIES.join(', ')}`);
    const target = callEntry('target', () => entry.target?.(data));
    if (target) checkTarget(target, targetTypes);
    const { title, body } = compose(write, data);
    return {
      category,
      severity,
      title,
      body,
      ref_type: target?.type ?? null,
      ref_id: targetPart(target, 'id'),
      ref_key: targetPart(target, 'key'),
      expires_at: expiryOf(category, data.expires_at),
      accounts,
      customers,
      roles,
      shops,
    };
  };
}

/** Prepares every entry of a catalog for one language and time zone. */
export function createRenderer(catalog: Catalog, { locale, timeZone }: RenderOptions): Renderer {
  const format = createFormat(timeZone);
  const compiled = new Map(
    [...catalog.entries].map(([type, entry]) => [type, compile(entry, catalog.targetTypes, locale, format)]),
  );
  return (type, data) => {
    const render = compiled.get(type);
    if (!render) throw new InvalidEventError('type is unknown: it is not in the catalog.');
    try {
      return render(data);
    } catch (error) {
      // What an entry returns can throw too, from a getter.
      throw error instanceof InvalidEventError ? error : entryFault('returned something that cannot be read');
    }
  };
}
