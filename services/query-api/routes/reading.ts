import { createRoute } from '@hono/zod-openapi';
import type { Context, MiddlewareHandler } from 'hono';
import { z } from 'zod';
import type { Catalog } from '../../../shared/catalog/catalog.js';
import { displayCount } from '../../../shared/contract/constants.js';
import {
  KeyCount,
  NotificationPage,
  UnreadCount,
  type UnreadSummary,
  unreadSummary,
} from '../../../shared/contract/http.js';
import { about } from '../../../shared/contract/http-fields.js';
import type { FilterValues } from '../../../shared/contract/http-filters.js';
import { countsQuery, filterQuery, listQuery } from '../../../shared/contract/http-requests.js';
import type { Env } from '../http/env.js';
import { type Success, succeed, succeedWithJson } from '../http/envelope.js';
import { categoriesIn, type FamilyApp, type FamilyContext, operation, responses } from './family.js';

type Answer<Data> = (context: Context<Env>, filters?: FilterValues) => Promise<Success<Data>>;

/** Answers a poll that has no query at once, so that it does not pay for the filters' validator. */
function unlessFiltered<Data>(answer: Answer<Data>): MiddlewareHandler<Env> {
  return (context, next) => (context.env.incoming.url?.includes('?') ? next() : answer(context));
}

/** `GET /unread-count`, which every signed-in page polls. */
export function addUnreadCount(app: FamilyApp, family: FamilyContext): void {
  const answer: Answer<UnreadCount> = async (context, filters) => {
    const count = await family.inbox.unreadCount(context.get('recipient'), filters);
    return succeed(context, { count, display_count: displayCount(count) });
  };
  const route = createRoute({
    method: 'get',
    path: '/unread-count',
    ...operation(family, 'UnreadCount', about('未读数', 'Count unread notifications'), [unlessFiltered(answer)]),
    request: { query: filterQuery(categoriesIn(family)) },
    responses: responses(UnreadCount, { count: 149, display_count: '99+' }),
  });
  app.openapi(route, (context) => answer(context, context.req.valid('query')));
}

/** `GET /unread-summary`. */
export function addUnreadSummary(app: FamilyApp, family: FamilyContext): void {
  const categories = categoriesIn(family);
  const example = { total: categories.length, ...Object.fromEntries(categories.map((name) => [name, 1])) };
  const answer: Answer<UnreadSummary> = async (context, filters) =>
    succeed(context, await family.inbox.unreadSummary(context.get('recipient'), filters));
  const summary = about('各类别的未读数', 'Count unread notifications by category');
  const route = createRoute({
    method: 'get',
    path: '/unread-summary',
    ...operation(family, 'UnreadSummary', summary, [unlessFiltered(answer)]),
    request: { query: filterQuery(categories) },
    responses: responses(unreadSummary(categories), example),
  });
  app.openapi(route, (context) => answer(context, context.req.valid('query')));
}

/** `GET /unread-counts`. */
export function addUnreadCounts(app: FamilyApp, family: FamilyContext): void {
  const summary = about(
    '按租户、目标或类型统计未读数：最大的 100 项，从大到小',
    'Count unread notifications by tenant, target or type: the 100 largest counts, largest first',
  );
  const [exampleType = 'order.shipped'] = family.catalog.entries.keys();
  const route = createRoute({
    method: 'get',
    path: '/unread-counts',
    ...operation(family, 'UnreadCounts', summary),
    request: { query: countsQuery(categoriesIn(family)) },
    responses: responses(z.array(KeyCount), [{ key: exampleType, count: 3 }]),
  });
  app.openapi(route, async (context) =>
    succeed(context, await family.inbox.unreadCounts(context.get('recipient'), context.req.valid('query'))),
  );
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
    request: { query: listQuery(categoriesIn(family)) },
    responses: responses(NotificationPage, examplePage(family.catalog)),
  });
  app.openapi(route, async (context) => {
    const pageJson = await family.inbox.list(context.get('recipient'), context.req.valid('query'));
    return succeedWithJson<NotificationPage>(context, pageJson);
  });
}
