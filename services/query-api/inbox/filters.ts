// How the table of filters reaches a statement: a request's values go in as JSON, and come out as a record.
import { FILTERS, type FilterName, type FilterValues } from '../../../shared/contract/http-filters.js';
import { decodeAsOf, decodeThreadKey, MAX_ID, toRowId } from './opaque-values.js';

/** For the filters whose value in SQL is not the one that was sent. A decoder may throw an `ApiError`. */
const DECODERS: Partial<Record<FilterName, (sent: string) => unknown>> = {
  thread: decodeThreadKey,
  as_of: (asOf) => decodeAsOf(asOf, 'as_of'),
  up_to_id: (digits) => toRowId(digits) ?? String(MAX_ID),
};

/** The values that a request gives for these filters, as the JSON of its statement has them. */
export function filterValues(filters: readonly FilterName[], query: FilterValues): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const name of filters) {
    const sent = query[name];
    if (sent === undefined || (Array.isArray(sent) && sent.length === 0)) continue;
    values[name] = DECODERS[name]?.(sent as string) ?? sent;
  }
  return values;
}

/** The columns of the record that `json_to_record` makes of those values. */
export function filterColumns(filters: readonly FilterName[]): string {
  return filters.map((name) => `${name} ${FILTERS[name].sqlType}`).join(', ');
}

/** The conditions that the row `own` passes these filters, with the values in `record`. */
export function passes(filters: readonly FilterName[], record = 'asked'): string[] {
  return filters.map((name) => `(${FILTERS[name].predicate(`${record}.${name}`)})`);
}
