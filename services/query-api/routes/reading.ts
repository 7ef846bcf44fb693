import { createRoute } from '@hono/zod-openapi';
import type { Catalog } from '../../../shared/catalog/catalog.js';
import { displayCount } from '../../../shared/contract/constants.js';
import { NotificationPage, UnreadCount, unreadSummary } from '../../../shared/contract/http.js';
import { about } from '../../../shared/contract/http-fields.js';
import { listQuery } from '../../../shared/contract/http-requests.js';
import { succeed, succeedWithJson } from '../http/envelope.js';
import type { FamilyApp, FamilyContext } from './family.js';
import { operation, responses } from './family.js';

/** `GET /unread-count`, which every signed-in page polls. */
export function addUnreadCount(app: FamilyApp, family: FamilyContext): void {
  const route = createRoute({
    method: 'get',
    path: '/unread-count',
    ...operation(family, 'UnreadCount', about('未读数', 'Count unread notifications')),
    responses: responses(UnreadCount, { count: 149, display_count: '99+' }),
  });
  app.openapi(route, async (context) => {
    const count = await family.inbox.unreadCount(context.get('recipient'));
    return succeed(context, { count, display_count: displayCount(count) });
  });
}

/** `GET /unread-summary`. */
export function addUnreadSummary(app: FamilyApp, family: FamilyContext): void {
  const categories = [...family.catalog.categories.keys()];
  const example = { total: categories.length, ...Object.fromEntries(categories.map((name) => [name, 1])) };
  const route = createRoute({
    method: 'get',
    path: '/unread-summary',
    ...operation(family, 'UnreadSummary', about('各类别的未读数', 'Count unread notifications by category')),
    responses: responses(unreadSummary(categories), example),
  });
  app.openapi(route, async (context) => succeed(context, await family.inbox.unreadSummary(context.get('recipient'))));
}

/** A page of the list for the reference, with a type of this catalog. */
function examplePage(catalog: Catalog): NotificationPage {
  const [type, { category }] = [...catalog.entries][0] ?? ['order.shipped', { category: 'order' }];
  const item = {
    id: '42',
    category,
    type,
    severity: 'info',
    title: 'The title',
    body: 'The body, in plain text.',
    ref_type: null,
    ref_id: null,
    ref_key: null,
    is_read: false,
    read_at: null,
    created_at: '2027-01-02T03:00:00.000Z',
  } as const;
  return {
    items: [item],
    total: 1,
    page: 1,
    page_size: 20,
    next_cursor: null,
    as_of: 'OPAQUE',
    unread: 1,
    unread_count: 1,
  };
}

/** The list, on the family's own path. */
export function addList(app: FamilyApp, family: FamilyContext): void {
  const route = createRoute({
    method: 'get',
    path: '/',
    ...operation(family, 'List', about('通知列表，最新的在前', 'List notifications, newest first')),
    request: { query: listQuery([...family.catalog.categories.keys()]) },
    responses: responses(NotificationPage, examplePage(family.catalog)),
  });
  app.openapi(route, async (context) => {
    const pageJson = await family.inbox.list(context.get('recipient'), context.req.valid('query'));
    return succeedWithJson<NotificationPage>(context, pageJson);
  });
}
