// How the table of filters reaches a statement: a request's values go in as JSON, and come out as a record.
import { FILTER_NAMES, FILTERS, type FilterName, type FilterValues } from '../../../shared/contract/http-filters.js';
import { ApiError } from '../api-error.js';
import type { Recipient } from './family-scope.js';
import { decodeAsOf, decodeThreadKey, isOwnAsOf, MAX_ID, toRowId } from './opaque-values.js';
import { searchPatterns } from './search.js';

/** For the filters whose value in SQL is not the one that was sent. A decoder may throw an `ApiError`. */
const DECODERS: Partial<Record<FilterName, (sent: string) => unknown>> = {
  thread: decodeThreadKey,
  as_of: (asOf) => decodeAsOf(asOf, 'as_of'),
  up_to_id: (digits) => toRowId(digits) ?? String(MAX_ID),
  q: searchPatterns,
};

/** Values for filters, as the JSON of a statement has them. */
export type SqlValues = Partial<Record<FilterName, unknown>>;

/** The values that a request gives for its filters. It has no key for the others. */
export function filterValues(query: FilterValues, recipient: Recipient): SqlValues {
  const values: SqlValues = {};
  for (const name of FILTER_NAMES) {
    const sent = query[name];
    if (sent === undefined || (Array.isArray(sent) && sent.length === 0)) continue;
    values[name] = DECODERS[name]?.(sent as string) ?? sent;
  }
  // Somebody else's list had none of this recipient's rows, so no category passes.
  if (query.as_of && !isOwnAsOf(query.as_of, recipient)) values.category = [];
  return values;
}

/** Throws an `ApiError` if a request has targets' ids without their kind, since a card and a device can both be 5. */
export function checkTargets(...parts: FilterValues[]): void {
  if (parts.some((part) => part.ref_id?.length) && !parts.some((part) => part.ref_type))
    throw new ApiError('invalid_parameter', { message: 'ref_id needs ref_type.' });
}

/** Whether a statement with these filters can answer a request with these values. */
export function needsOnly(filters: readonly FilterName[], values: SqlValues): boolean {
  return FILTER_NAMES.every((name) => values[name] === undefined || filters.includes(name));
}

/** The columns of the record that `json_to_record` makes of those values. */
export function filterColumns(filters: readonly FilterName[]): string {
  return filters.map((name) => `${name} ${FILTERS[name].sqlType}`).join(', ');
}

/** The conditions that the row `own` passes these filters, with the values in `record`. */
export function passes(filters: readonly FilterName[], record = 'asked'): string[] {
  return filters.map((name) => `(${FILTERS[name].predicate(`${record}.${name}`)})`);
}
