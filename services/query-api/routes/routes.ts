import { z } from 'zod';
import { labelOf } from '../../../shared/catalog/entry.js';
import type { Category } from '../../../shared/contract/constants.js';
import { displayCount } from '../../../shared/contract/constants.js';
import {
  about,
  NotificationPage,
  ReadAllResult,
  Target,
  TypeInfo,
  UnreadCount,
  UnreadSummary,
} from '../../../shared/contract/http.js';
import { ListQuery, ReadAllQuery } from '../../../shared/contract/http-requests.js';
import { NOWHERE } from '../access-check.js';
import { lister } from '../inbox/list.js';
import { readMarker } from '../inbox/mark-read.js';
import { allMarker } from '../inbox/read-all.js';
import { referenceFinder } from '../inbox/reference.js';
import { visible } from '../inbox/scope.js';
import { unreadCounter } from '../inbox/unread.js';
import { type Route, route } from './route.js';

/** Every route of both families. Fixed paths come before those with an `{id}`. */
export const ROUTES: readonly Route[] = [
  route({
    name: 'UnreadCount',
    method: 'get',
    path: '/unread-count',
    summary: about('未读数', 'Count unread notifications'),
    data: UnreadCount,
    handler({ database }, scope) {
      const tally = unreadCounter(database, scope, { count: visible(scope) });
      return async ({ recipientId }) => {
        const { count } = await tally(recipientId);
        return { count, display_count: displayCount(count) };
      };
    },
  }),
  route({
    name: 'UnreadSummary',
    method: 'get',
    path: '/unread-summary',
    adminOnly: true,
    summary: about('各类别的未读数', 'Count unread notifications by category'),
    data: UnreadSummary,
    handler({ database }, scope) {
      const conditions = Object.fromEntries(scope.categories.map((name) => [name, `category = '${name}'`]));
      const tally = unreadCounter(database, scope, conditions as Record<Category, string>);
      return async ({ recipientId }) => {
        const { approval, expiry, sync, system } = await tally(recipientId);
        return { total: approval + expiry + sync + system, approval, expiry, sync, system };
      };
    },
  }),
  route({
    name: 'List',
    method: 'get',
    path: '',
    summary: about('通知列表，最新的在前', 'List notifications, newest first'),
    query: ListQuery,
    data: NotificationPage,
    handler({ database, statements }, scope) {
      const list = lister(database, scope, statements);
      return ({ recipientId, query }) => list(recipientId, query);
    },
  }),
  route({
    name: 'Types',
    method: 'get',
    path: '/types',
    adminOnly: true,
    summary: about('可供筛选的通知类型', 'List the types, for the type filter'),
    data: z.array(TypeInfo),
    handler({ catalog, locale }) {
      const types = [...catalog.entries].map(([type, entry]) => ({
        type,
        category: entry.category,
        label: labelOf(entry, locale),
        can_mute: false,
      }));
      return async () => types;
    },
  }),
  route({
    name: 'ReadAll',
    method: 'put',
    path: '/read-all',
    summary: about('全部标为已读，不可撤销', 'Mark all as read; this cannot be undone'),
    query: ReadAllQuery,
    body: ReadAllQuery,
    data: ReadAllResult,
    handler({ database, statements }, scope) {
      const markAll = allMarker(database, scope, statements);
      return async ({ recipientId, query, body }) => ({
        updated_count: await markAll(recipientId, [query, body]),
        undo: null,
      });
    },
  }),
  route({
    name: 'Read',
    method: 'put',
    path: '/{id}/read',
    summary: about('标为已读；通知不存在或属于别人时应答相同', "Mark one as read; alike for another's and for none"),
    data: z.null(),
    handler({ database }, scope) {
      const mark = readMarker(database, scope);
      return async ({ recipientId, id }) => {
        if (id) await mark(recipientId, id);
        return null;
      };
    },
  }),
  route({
    name: 'Target',
    method: 'get',
    path: '/{id}/target',
    adminOnly: true,
    summary: about('解析跳转目标，每次都检查权限', 'Resolve where it leads, checking access each time'),
    data: Target,
    handler({ database, checkAccess }, scope) {
      const find = referenceFinder(database, scope);
      return async ({ recipientId, id }) =>
        id ? checkAccess(scope.kind, recipientId, await find(recipientId, id)) : NOWHERE;
    },
  }),
];
