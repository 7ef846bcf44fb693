// What a selector selects, in SQL. `selector` is a row like those of tb_withdrawal.
import { allOf, SEPARATOR, sql } from './sql.js';

/** The SQL for each of the values of an event, or of one of its rows, that a selector may ask for. */
export interface Values {
  event_id: string;
  type: string;
  target_type: string;
  target_id: string;
  tenant: string;
}

/** The values where they have the names of tb_notification's columns. */
export const valuesOf = (table: string): Values => ({
  event_id: `${table}.event_id`,
  type: `${table}.type`,
  target_type: `${table}.ref_type`,
  target_id: `coalesce(${table}.ref_id, ${table}.ref_key)`,
  tenant: `${table}.tenant`,
});

/**
 * SQL: a list of the keys under which selectors of these values are stored, the narrowest first. A selector's own anchor
 * is the first that is not null. One that names only a person is not stored, and has the empty anchor.
 */
export function anchorsOf({ event_id, type, target_id, tenant }: Omit<Values, 'target_type'>): string {
  return [
    `'event ' || ${event_id}`,
    `'target ' || ${type} || ' ' || ${target_id}`,
    `'target * ' || ${target_id}`,
    `'tenant ' || ${tenant}`,
  ].join(',\n  ');
}

/** SQL: the anchor with which a selector's subject starts. It is the expression of `ix_withdrawal_anchor`. */
export const anchorIn = (subject: string): string => `split_part(${subject}, ${SEPARATOR.sql}, 1)`;

const narrowedTo = (column: string, value: string): string =>
  `(selector.${column} IS NULL OR selector.${column} = ${value})`;

/** SQL: the selector selects the event's rows, of those people whom it selects. `place` is its (time, sequence). */
export function selectsEvent(values: Values, place: string): string {
  return allOf(
    `${anchorIn('selector.subject')} IN ('', ${anchorsOf(values)})`,
    narrowedTo('of_type', values.type),
    narrowedTo('target_type', values.target_type),
    narrowedTo('tenant', values.tenant),
    `(selector.action = 'erasure' OR starts_with(selector.subject, 'event ')
    OR ${place} < (selector.published_at, selector.published_seq))`,
  );
}

/** SQL: the selector selects this person's rows, of those events that it selects. */
export function selectsPerson(kind: string, id: string): string {
  return allOf(narrowedTo('recipient_id', id), narrowedTo('recipient_kind', kind));
}

/** SQL: the query `stored` of a WITH clause. It has the selectors that may select the rows of the query `event`. */
export const storedSelectors = (earliest: string): string => sql`
  stored AS MATERIALIZED (
    SELECT belfry_selectors(ARRAY(SELECT unnest(ARRAY[
      ${anchorsOf(valuesOf('event'))}
    ]) FROM event), ${earliest}) AS by_anchor
  )`;

/** SQL: an array of those in `stored` that select some or all rows of one `event`. It is usually null. */
export const selectorsOfEvent = (place: string): string => sql`
  CASE WHEN (SELECT by_anchor IS NOT NULL FROM stored) THEN (
    SELECT array_agg(selector) FROM unnest(ARRAY[
      ${anchorsOf(valuesOf('event'))}
    ]) AS anchor, jsonb_populate_recordset(NULL::tb_withdrawal, (SELECT by_anchor FROM stored) -> anchor) AS selector
    WHERE ${selectsEvent(valuesOf('event'), place)}
  ) END`;
