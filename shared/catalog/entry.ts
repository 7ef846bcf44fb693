import type { Category, Locale, Severity } from '../contract/constants.js';
import type { Data, Shape } from './data.js';
import type { Format } from './format.js';

/** Ids or role names. Absent ones are skipped, so an optional field can be listed as it is. */
export type Names = readonly (string | number | null | undefined)[] | undefined;

/** Who hears of an event. A shop stands for its primary account and its salesperson. */
export interface Recipients {
  accounts?: Names;
  roles?: Names;
  shops?: Names;
  customers?: Names;
}

/** The page that a notification leads to. */
export interface EntryTarget {
  type: string;
  id?: string | number | undefined;
  key?: string | undefined;
}

/** A notification's plain text. */
export interface Text {
  title: string;
  body: string;
}

/** One value for each language, of which one may be left out. */
export type ByLocale<Value> = { [Given in Locale]: Record<Given, Value> & Partial<Record<Locale, Value>> }[Locale];

// The type of a method, unlike that of a function, lets entries with different fields share one map.
type Template<Fields extends Shape> = { write(data: Data<Fields>, format: Format): Text }['write'];

/** Everything about one type of event. Its functions are synchronous and depend on nothing but their arguments. */
export interface Entry<Fields extends Shape = Shape> {
  category: Category;
  severity: Severity;
  /** The type's name in the inbox's filter. */
  label: ByLocale<string>;
  /** The event's fields. `expires_at` ends the showing of an `expiry` notification, which needs it, or a `system` one. */
  data: Fields;
  recipients(data: Data<NoInfer<Fields>>): Recipients;
  text: ByLocale<Template<NoInfer<Fields>>>;
  target?(data: Data<NoInfer<Fields>>): EntryTarget | null | undefined;
  /** A severity for this one event, instead of the default. */
  severityOf?(data: Data<NoInfer<Fields>>): Severity | undefined;
}

/** Declares an entry, so that its functions know the types of its fields. */
export function entry<Fields extends Shape>(definition: Entry<Fields>): Entry<Fields> {
  return definition;
}

/** The value for a language, or else the one for the other. */
export function inLocale<Value>(values: ByLocale<Value>, locale: Locale): Value {
  return (values[locale] ?? values.en ?? values['zh-CN']) as Value;
}

/** A type's name in a language, or in the other if the entry skips this one. */
export function labelOf(entry: Entry, locale: Locale): string {
  return inLocale(entry.label, locale);
}
