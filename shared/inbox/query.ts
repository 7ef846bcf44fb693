import type { Severity } from '../contract/constants.js';
import type { FilterValues } from '../contract/http-filters.js';
import { toSearch } from './client.js';

/** The filters that a feed has, and keeps in the page's address. */
type FeedFilters = Pick<FilterValues, 'category' | 'type' | 'severity' | 'is_read' | 'archived' | 'q'>;

/** A feed's filters and page. */
export interface FeedQuery extends FeedFilters {
  page?: number;
  page_size?: number;
  /** One item for each thread. The elements set it from their `flat` property. */
  threaded?: boolean;
}

/** A query as a host may give it: an object, or the search part of a URL. */
export type QueryInput = FeedQuery | URLSearchParams | string;

/**
 * The filters and page of a query, always with the same keys in the same order, so that `toSearch` can compare two.
 * A key that is not set, and the first page, are undefined. Other keys, such as the host's own, are dropped.
 */
export function parseQuery(input: QueryInput): FeedQuery {
  const isSearch = typeof input === 'string' || input instanceof URLSearchParams;
  const search = new URLSearchParams(isSearch ? input : toSearch(input));
  const text = (name: string): string | undefined => search.get(name) || undefined;
  const numberAbove = (name: string, limit: number): number | undefined => {
    const value = Math.floor(Number(text(name)));
    return value > limit ? value : undefined;
  };
  const flag = (name: string): boolean | undefined => (text(name) ? /^(true|1)$/.test(text(name) ?? '') : undefined);
  // The type has the compiler ask for each of a feed's filters.
  const filters: { [Name in keyof Required<FeedFilters>]: FeedQuery[Name] } = {
    category: String(search.getAll('category')).match(/[^,]+/g) ?? undefined,
    type: text('type'),
    severity: text('severity') as Severity | undefined,
    is_read: flag('is_read'),
    archived: flag('archived') || undefined,
    q: text('q')?.trim() ? text('q') : undefined,
  };
  return { ...filters, page: numberAbove('page', 1), page_size: numberAbove('page_size', 0) };
}

/** A text that is equal for two queries exactly when they have the same filters and page. */
export function searchOf(query: QueryInput): string {
  return toSearch(parseQuery(query));
}

/** The page's address with this query in it. The host's own parameters and the fragment stay as they are. */
export function urlWith(query: FeedQuery): string {
  const ownNames = Object.keys(parseQuery(query));
  const isHosts = (pair: string): boolean => !ownNames.includes(pair.split('=')[0] ?? '');
  const url = new URL(location.href);
  url.search = [...url.search.slice(1).split('&').filter(isHosts), searchOf(query)].filter(Boolean).join('&');
  return url.href;
}
