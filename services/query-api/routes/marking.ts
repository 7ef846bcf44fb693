import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import { isJsonObject } from '../../../shared/contract/envelope.js';
import { ReadAllResult, UndoResult } from '../../../shared/contract/http.js';
import { about } from '../../../shared/contract/http-fields.js';
import { IdPath, type ReadAllQuery, readAllQuery, UndoRequest } from '../../../shared/contract/http-requests.js';
import { ApiError } from '../api-error.js';
import { succeed } from '../http/envelope.js';
import { JSON_BODY, limitBody } from '../http/validation.js';
import type { FamilyApp, FamilyContext } from './family.js';
import { jsonBody, operation, readRowId, responses } from './family.js';

/** Prepares filters for their strict schema: null is an empty value, and `recipient_id` is ignored as on every route. */
function normalize(sent: unknown): unknown {
  if (!isJsonObject(sent)) return sent;
  const { recipient_id: _, ...filters } = sent;
  return Object.fromEntries(Object.entries(filters).map(([name, value]) => [name, value ?? '']));
}

/** `PUT /read-all`. Its filters come in the query, the body or both, and all of them apply. */
export function addReadAll(app: FamilyApp, family: FamilyContext): void {
  const strictFilters: z.ZodType<ReadAllQuery> = readAllQuery([...family.catalog.categories.keys()]);
  const filters = z.preprocess(normalize, strictFilters);
  const route = createRoute({
    method: 'put',
    path: '/read-all',
    ...operation(family, 'ReadAll', about('全部标为已读', 'Mark all that pass the filters as read'), JSON_BODY),
    request: { query: filters, body: { required: false, ...jsonBody(filters, { severity: 'info' }) } },
    responses: responses(ReadAllResult, { updated_count: 3, undo: 'OPAQUE' }),
  });
  app.openapi(route, async (context) => {
    // Hono drops a parameter without a name, and a filter that is dropped would mark everything.
    if (new URL(context.req.url).searchParams.has(''))
      throw new ApiError('invalid_parameter', { message: 'A parameter has no name.' });
    const [inQuery, inBody] = [context.req.valid('query'), context.req.valid('json')];
    return succeed(context, await family.inbox.markAllRead(context.get('recipient'), inQuery, inBody));
  });
}

/** `PUT /undo-read-all`. */
export function addUndoReadAll(app: FamilyApp, family: FamilyContext): void {
  const route = createRoute({
    method: 'put',
    path: '/undo-read-all',
    ...operation(
      family,
      'UndoReadAll',
      about('撤销一次全部已读', 'Make what one read-all marked unread again'),
      JSON_BODY,
    ),
    request: { body: { required: true, ...jsonBody(UndoRequest, { undo: 'OPAQUE' }) } },
    responses: responses(UndoResult, { updated_count: 3 }),
  });
  app.openapi(route, async (context) => {
    const updated = await family.inbox.undoMarkAllRead(context.get('recipient'), context.req.valid('json').undo);
    return succeed(context, { updated_count: updated });
  });
}

const MARKS = [
  {
    path: '/{id}/read',
    name: 'Read',
    summary: about(
      '标为已读；通知不存在或属于别人时同样成功',
      "Mark one as read. It also succeeds if the notification is someone else's or does not exist",
    ),
    query: 'markRead',
  },
  {
    path: '/{id}/unread',
    name: 'Unread',
    summary: about(
      '标为未读；通知不存在或属于别人时同样成功',
      "Mark one as unread. It also succeeds if the notification is someone else's or does not exist",
    ),
    query: 'markUnread',
  },
] as const;

/** `PUT /{id}/read` and `PUT /{id}/unread`. */
export function addMarkOne(app: FamilyApp, family: FamilyContext): void {
  for (const { path, name, summary, query } of MARKS) {
    const route = createRoute({
      method: 'put',
      path,
      ...operation(family, name, summary, [limitBody]),
      request: { params: IdPath },
      responses: responses(z.null(), null),
    });
    app.openapi(route, async (context) => {
      const rowId = readRowId(context, context.req.valid('param').id);
      if (rowId) await family.inbox[query](context.get('recipient'), rowId);
      return succeed(context, null);
    });
  }
}
