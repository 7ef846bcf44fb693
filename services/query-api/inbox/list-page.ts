import type { ListQuery } from '../../../shared/contract/http.js';
import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import { type FamilyScope, wantedCategories } from './family-scope.js';
import type { InboxReader } from './inbox-reader.js';
import {
  type AsOf,
  decodeAsOf,
  decodeCursor,
  decodeThreadKey,
  encodeAsOf,
  encodeCursor,
  type Position,
  type SnapshotRow,
} from './opaque-values.js';
import { LIST_BY_INDEX } from './sql/list-by-index.js';
import { LIST_BY_ROWS } from './sql/list-by-rows.js';

const LIMITS = { concurrency: 2, batchSize: 32 };
const BEFORE_EVERY_ROW: Position = ['infinity', '0'];

/** Which page of which rows is wanted, as the list's statements read it. */
interface PageRequest {
  categories: string[] | null;
  type: string | undefined;
  severity: string | undefined;
  is_read: boolean | undefined;
  thread: string | undefined;
  threaded: boolean | undefined;
  as_of: AsOf | undefined;
  since: AsOf | undefined;
  size: number;
  skip: number;
  after_at: string;
  after_id: string;
}

/** One page, as the list's statements give it. If `large`, the other fields mean nothing. */
interface PageRow extends SnapshotRow {
  large: boolean | null;
  total: number;
  unread: number;
  unread_count: number;
  arrived?: number;
  /** JSON objects, separated by commas. */
  items: string | null;
  has_more: boolean;
  last_at: string;
  last_id: string;
}

function toRequest(scope: FamilyScope, query: ListQuery): PageRequest {
  const { page = 1, page_size = HTTP_LIMITS.defaultPageSize, cursor, thread, as_of, since } = query;
  const size = Math.min(page_size, HTTP_LIMITS.maxPageSize);
  const [after_at, after_id] = cursor ? decodeCursor(cursor) : BEFORE_EVERY_ROW;
  return {
    categories: wantedCategories(scope, [query]),
    type: query.type,
    severity: query.severity,
    is_read: query.is_read,
    thread: thread && decodeThreadKey(thread),
    threaded: query.threaded,
    as_of: as_of ? decodeAsOf(as_of, 'as_of') : undefined,
    since: since ? decodeAsOf(since, 'since') : undefined,
    size,
    skip: cursor ? 0 : (page - 1) * size,
    after_at,
    after_id,
  };
}

/** Whether the request depends on a column that is in no index. */
function needsRows({ type, severity, is_read, thread, threaded, as_of, since }: PageRequest): boolean {
  return [type, severity, is_read, thread, threaded, as_of, since].some(Boolean);
}

/** Gives one page of a recipient's list, as the JSON text of a `NotificationPage`. */
export function createList(
  reader: InboxReader,
  scope: FamilyScope,
): (recipientId: string, query: ListQuery) => Promise<string> {
  const readByIndex = reader.batched<PageRow>(LIST_BY_INDEX, LIMITS);
  const readByRows = reader.batched<PageRow>(LIST_BY_ROWS, LIMITS);

  return async (recipientId, query) => {
    const request = toRequest(scope, query);
    const read = needsRows(request) ? readByRows : readByIndex;
    const row = await read(recipientId, JSON.stringify(request));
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
