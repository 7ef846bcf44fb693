// What a catalog is written with. `belfry/catalog` exports all of it, and the preset imports nothing else.
export { z } from 'zod';
export type { Severity } from '../contract/constants.js';
export type { CategoryDefinition } from './category.js';
export type { Data, DataInput, Shape } from './data.js';
export {
  type Details,
  type Entry,
  type EntryTarget,
  entry,
  type Recipients,
  type TemplateText,
  type Text,
} from './entry.js';
export { type Field, field, type Id } from './field.js';
export type { Format, PluralForms } from './format.js';
export type { ByLocale } from './locale.js';
