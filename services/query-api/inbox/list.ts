import type { ListQuery } from '../../../shared/contract/http.js';
import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import type { Database } from '../../../shared/database/database.js';
import { decodeCursor, encodeCursor } from './cursor.js';
import { Lane } from './lane.js';
import { firstPages, onePage, type PageRequest, type PageRow } from './page-sql.js';
import type { Scope } from './scope.js';
import { Turns } from './turns.js';

/** Gives one page of a recipient's list, as the JSON text of a `NotificationPage`. */
export function lister(
  database: Database,
  scope: Scope,
  statements: number,
): (recipientId: string, query: ListQuery) => Promise<string> {
  const statement = firstPages(scope);
  const shared = new Lane({ statements: 2, batch: 32 }, (requests: PageRequest[]) =>
    database.query<PageRow>(statement, [requests.map((one) => one.recipientId), requests.map((one) => one.size)]),
  );
  const alone = new Lane({ statements, batch: 1 }, (requests: PageRequest[]) =>
    database.query<PageRow>(...onePage(scope, requests[0] as PageRequest)),
  );
  const turns = new Turns();

  return async (recipientId, filters) => {
    const { page = 1, page_size = HTTP_LIMITS.defaultPageSize, cursor } = filters;
    const size = Math.min(page_size, HTTP_LIMITS.maxPageSize);
    const after = cursor === undefined ? undefined : decodeCursor(cursor);
    const offset = after ? 0 : (page - 1) * size;
    const request = { recipientId, filters, size, offset, after };
    const filtered = filters.category?.length || filters.type || filters.severity || filters.is_read !== undefined;
    let row = filtered || after || offset > 0 ? undefined : await shared.ask(request);
    if (!row || row.large) row = await turns.take(recipientId, () => alone.ask(request));
    const items = row.items ?? '';
    // The result outlives the request, and its text would pile up in the old generation: 100 MB more under load.
    row.items = null;
    const next = row.remaining > offset + size ? `"${encodeCursor([row.last_at, row.last_id])}"` : 'null';
    return `{"items":[${items}],"total":${row.total},"page":${page},"page_size":${size},"next_cursor":${next}}`;
  };
}
