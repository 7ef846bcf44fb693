import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import { isJsonObject } from '../../../shared/contract/envelope.js';
import { ReadAllResult, UndoResult } from '../../../shared/contract/http.js';
import { about } from '../../../shared/contract/http-fields.js';
import { FILTERS, type Filter, type FilterValues, filterFields } from '../../../shared/contract/http-filters.js';
import { ChosenUndo, IdPath, UndoRequest } from '../../../shared/contract/http-requests.js';
import { ApiError } from '../api-error.js';
import { succeed } from '../http/envelope.js';
import { JSON_BODY, limitBody, withoutRecipientId } from '../http/validation.js';
import { checkTargets } from '../inbox/filters.js';
import type { MarkAllBody } from '../inbox/mark-all.js';
import {
  categoriesIn,
  type FamilyApp,
  type FamilyContext,
  jsonBody,
  operation,
  readRowId,
  responses,
} from './family.js';

const NEVER_EMPTY = Object.entries<Filter>(FILTERS).flatMap(([name, { neverEmpty }]) => (neverEmpty ? [name] : []));

/** Prepares filters for their schema, in which null is an empty value. It refuses those that must not be empty. */
function normalize(sent: unknown, context: z.RefinementCtx): unknown {
  const filters = withoutRecipientId(sent);
  if (!isJsonObject(filters)) return filters;
  const isBlank = (value: unknown): boolean => value === null || (typeof value === 'string' && !value.trim());
  for (const name of NEVER_EMPTY) {
    if (name in filters && [filters[name]].flat().every(isBlank))
      context.addIssue({
        code: 'custom',
        path: [name],
        message: 'must not be empty, since that would mark everything',
      });
  }
  return Object.fromEntries(Object.entries(filters).map(([name, value]) => [name, value ?? '']));
}

const BULK_MARKS = [
  {
    mark: 'read-all',
    name: 'ReadAll',
    summary: about('全部标为已读', 'Mark all that pass the filters as read'),
    undoSummary: about('撤销一次全部已读', 'Make what one read-all marked unread again'),
  },
  {
    mark: 'archive-all',
    name: 'ArchiveAll',
    summary: about('全部归档并标为已读', 'Archive all that pass the filters, and mark them as read'),
    undoSummary: about('撤销一次全部归档', 'Bring back what one archive-all archived, unread if it was'),
  },
] as const;

/** `PUT /read-all`, `PUT /archive-all` and their undos. Filters come in the query, the body or both, and all apply. */
export function addMarkAll(app: FamilyApp, family: FamilyContext): void {
  // An unknown key is refused, since a misspelt filter would mark more.
  const fields = filterFields(categoriesIn(family));
  const queryFields: z.ZodType<FilterValues> = z.strictObject(fields);
  const bodyFields: z.ZodType<MarkAllBody> = z.strictObject({ ...fields, undo: ChosenUndo });
  const [query, body] = [z.preprocess(normalize, queryFields), z.preprocess(normalize, bodyFields)];

  for (const { mark, name, summary, undoSummary } of BULK_MARKS) {
    const route = createRoute({
      method: 'put',
      path: `/${mark}`,
      ...operation(family, name, summary, JSON_BODY),
      request: { query, body: { required: false, ...jsonBody(body, { severity: 'info' }) } },
      responses: responses(ReadAllResult, { updated_count: 3, undo: 'OPAQUE' }),
    });
    app.openapi(route, async (context) => {
      // Hono drops a parameter without a name, and a filter that is dropped would mark everything.
      if (new URL(context.req.url).searchParams.has(''))
        throw new ApiError('invalid_parameter', { message: 'A parameter has no name.' });
      const [inQuery, inBody] = [context.req.valid('query'), context.req.valid('json')];
      checkTargets(inQuery, inBody);
      return succeed(context, await family.inbox.markAll(mark, context.get('recipient'), inQuery, inBody));
    });

    const undoRoute = createRoute({
      method: 'put',
      path: `/undo-${mark}`,
      ...operation(family, `Undo${name}`, undoSummary, JSON_BODY),
      request: { body: { required: true, ...jsonBody(UndoRequest, { undo: 'OPAQUE' }) } },
      responses: responses(UndoResult, { updated_count: 3 }),
    });
    app.openapi(undoRoute, async (context) => {
      const updated = await family.inbox.undoMarkAll(mark, context.get('recipient'), context.req.valid('json').undo);
      return succeed(context, { updated_count: updated });
    });
  }
}

const MARKS = [
  { mark: 'read', name: 'Read', chinese: '标为已读', english: 'Mark one as read' },
  { mark: 'unread', name: 'Unread', chinese: '标为未读并移出归档', english: 'Mark one as unread, and unarchive it' },
  { mark: 'archive', name: 'Archive', chinese: '归档并标为已读', english: 'Archive one, and mark it as read' },
  { mark: 'unarchive', name: 'Unarchive', chinese: '移出归档', english: 'Take one out of the archive' },
] as const;

/** `PUT /{id}/read`, and the other marks of one notification. */
export function addMarkOne(app: FamilyApp, family: FamilyContext): void {
  for (const { mark, name, chinese, english } of MARKS) {
    const summary = about(
      `${chinese}；通知不存在或属于别人时同样成功`,
      `${english}. It also succeeds if the notification is someone else's or does not exist`,
    );
    const route = createRoute({
      method: 'put',
      path: `/{id}/${mark}`,
      ...operation(family, name, summary, [limitBody]),
      request: { params: IdPath },
      responses: responses(z.null(), null),
    });
    const markOne = family.inbox.markOne(mark);
    app.openapi(route, async (context) => {
      const rowId = readRowId(context, context.req.valid('param').id);
      if (rowId) await markOne(context.get('recipient'), rowId);
      return succeed(context, null);
    });
  }
}
