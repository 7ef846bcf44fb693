import type { ListQuery } from '../../../shared/contract/http.js';
import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import type { Database, Statement } from '../../../shared/database/database.js';
import { decodeCursor, encodeCursor } from './cursor.js';
import { Lane } from './lane.js';
import { type PageRequest, type PageRow, pageStatements, pageValues, shapeOf } from './page-sql.js';
import type { Scope } from './scope.js';
import { Turns } from './turns.js';

type PageFinder = (request: PageRequest) => Promise<PageRow>;

/** Finds pages. Requests of one shape share a statement; large inboxes are read apart, and hold up nobody else. */
function pageFinder(database: Database, scope: Scope, statements: number): PageFinder {
  const finders = new Map<string, PageFinder>();
  const turns = new Turns();
  const apart = new Lane({ statements, batch: 1 }, ([query]: [Statement, unknown[]][]) =>
    database.query<PageRow>(...(query as [Statement, unknown[]])),
  );

  function finderLike(sample: PageRequest): PageFinder {
    const { shared, whole } = pageStatements(scope, sample);
    const lane = new Lane({ statements: 2, batch: 32 }, (requests: PageRequest[]) =>
      database.query<PageRow>(shared, pageValues(requests)),
    );
    return async (request) => {
      const row = await lane.ask(request);
      return row.large ? turns.take(request.recipientId, () => apart.ask([whole, pageValues([request])])) : row;
    };
  }

  return (request) => {
    const shape = shapeOf(request);
    const find = finders.get(shape) ?? finderLike(request);
    finders.set(shape, find);
    return find(request);
  };
}

/** Gives one page of a recipient's list, as the JSON text of a `NotificationPage`. */
export function lister(
  database: Database,
  scope: Scope,
  statements: number,
): (recipientId: string, query: ListQuery) => Promise<string> {
  const find = pageFinder(database, scope, statements);
  return async (recipientId, filters) => {
    const { page = 1, page_size = HTTP_LIMITS.defaultPageSize, cursor } = filters;
    const size = Math.min(page_size, HTTP_LIMITS.maxPageSize);
    const after = cursor === undefined ? undefined : decodeCursor(cursor);
    const offset = after ? 0 : (page - 1) * size;
    const row = await find({ recipientId, filters, size, offset, after });
    const items = row.items ?? '';
    // The result outlives the request, and its text would pile up in the old generation: 100 MB more under load.
    row.items = null;
    const next = row.remaining > offset + size ? `"${encodeCursor([row.last_at, row.last_id])}"` : 'null';
    return `{"items":[${items}],"total":${row.total},"page":${page},"page_size":${size},"next_cursor":${next}}`;
  };
}
