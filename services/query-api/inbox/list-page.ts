import type { ListQuery } from '../../../shared/contract/http.js';
import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import { FILTERS, type FilterValues, filtersOf } from '../../../shared/contract/http-filters.js';
import type { Recipient } from './family-scope.js';
import { filterValues } from './filters.js';
import type { InboxReader } from './inbox-reader.js';
import { type Cursor, decodeAsOf, decodeCursor, encodeAsOf, encodeCursor } from './opaque-values.js';
import { LIST_BY_INDEX } from './sql/list-by-index.js';
import { LIST_BY_ROWS } from './sql/list-by-rows.js';
import type { PageRequest, PageRow } from './sql/page.js';

const LIMITS = { concurrency: 2, batchSize: 32 };
const BEFORE_EVERY_ROW: Cursor = ['infinity', '0'];
const LIST_FILTERS = filtersOf('list');
// The unread rows have an index of their own, so `is_read` needs the table only when it is true.
const NOT_INDEXED = LIST_FILTERS.filter((name) => !FILTERS[name].indexed && name !== 'is_read');

function toRequest(query: ListQuery): PageRequest {
  const { page = 1, page_size = HTTP_LIMITS.defaultPageSize, cursor, threaded, since } = query;
  const size = Math.min(page_size, HTTP_LIMITS.maxPageSize);
  const [after_at, after_id] = cursor ? decodeCursor(cursor) : BEFORE_EVERY_ROW;
  return Object.assign(filterValues(LIST_FILTERS, query), {
    threaded,
    since: since ? decodeAsOf(since, 'since') : undefined,
    size,
    skip: cursor ? 0 : (page - 1) * size,
    after_at,
    after_id,
  });
}

/** Whether the request depends on a column that is in no index. */
function needsRows(query: ListQuery & FilterValues): boolean {
  return (
    Boolean(query.is_read || query.threaded || query.since) || NOT_INDEXED.some((name) => query[name] !== undefined)
  );
}

/** Gives one page of a recipient's list, as the JSON text of a `NotificationPage`. */
export function createList(reader: InboxReader): (recipient: Recipient, query: ListQuery) => Promise<string> {
  const readByIndex = reader.batched<PageRow>(LIST_BY_INDEX, LIMITS);
  const readByRows = reader.batched<PageRow>(LIST_BY_ROWS, LIMITS);

  return async (recipient, query) => {
    const request = toRequest(query);
    const read = needsRows(query) ? readByRows : readByIndex;
    const row = await read(recipient, JSON.stringify(request));
    const otherFields = JSON.stringify({
      total: row.total,
      page: query.page ?? 1,
      page_size: request.size,
      next_cursor: row.has_more ? encodeCursor(row.last_at, row.last_id) : null,
      // A list that was held to an earlier moment has shown nothing newer, so read-all must not mark anything newer.
      as_of: query.as_of ?? encodeAsOf(row),
      unread: row.unread,
      unread_count: row.unread_count,
      arrived: request.since && row.arrived,
    });
    const page = `{"items":[${row.items ?? ''}],${otherFields.slice(1)}`;
    // The driver's result outlives the request, and its text would pile up in the old generation: 100 MB under load.
    row.items = null;
    return page;
  };
}
