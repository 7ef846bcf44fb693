import { html } from 'hono/html';
import type { Schema } from './document.js';

/** Markup in which every value has been escaped. */
export type Html = ReturnType<typeof html> | string;

type Row = [name: string | number, kind: Html | number, description?: string];

/** A schema's type in a few words, with a link if the schema has a name. */
export function typeOf(schema: Schema): Html {
  const name = schema.$ref?.split('/').pop();
  if (name) return html`<a href="#${name}">${name}</a>`;
  if (schema.items) return html`[${typeOf(schema.items)}]`;
  const choices = schema.enum ?? [schema.type].flat();
  return choices.join(' | ') + (schema.format ? ` (${schema.format})` : '');
}

/** A table of three columns, or nothing if it has no rows. */
export function table(caption: string, rows: Row[]): Html {
  const cells = rows.map(([name, kind, description]) => html`<tr><th scope="row">${name}<td>${kind}<td>${description}`);
  return rows.length > 0 ? html`<table><caption>${caption}</caption>${cells}</table>` : '';
}

/** The row of each field of an object. A nested object's fields follow it. */
function fieldRows({ properties = {} }: Schema, prefix = ''): Row[] {
  return Object.entries(properties).flatMap(([name, field]): Row[] => [
    [prefix + name, typeOf(field), field.description],
    ...fieldRows(field, `${prefix}${name}.`),
  ]);
}

/** The table of an object's fields. */
export function fieldTable(caption: string, schema: Schema = {}): Html {
  return table(caption, fieldRows(schema));
}
