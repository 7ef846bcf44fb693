import { parseVariant } from '../audience/variant.js';
import type { Catalog, Defaults } from '../catalog/catalog.js';
import type { Interpreter } from '../catalog/interpret.js';
import { DEFAULT_LOCALE, toLocale } from '../catalog/locale.js';
import { toTimeZone } from '../catalog/time-zone.js';
import type { Queryable } from '../postgres/client/database.js';
import type { Addressee } from './types.js';

/** What both parts of a channel work with. */
export interface Context {
  database: Queryable;
  catalog: Catalog;
  defaults: Defaults;
  interpreter: Interpreter;
}

/** The language and time zone of a variant, or else the defaults. */
export function localeAndZone(variant: string | null, defaults: Defaults): Pick<Addressee, 'locale' | 'time_zone'> {
  const { locale, timeZone } = parseVariant(variant);
  return {
    locale: toLocale(locale) ?? defaults.locale ?? DEFAULT_LOCALE,
    time_zone: toTimeZone(timeZone) ?? defaults.timeZone,
  };
}
