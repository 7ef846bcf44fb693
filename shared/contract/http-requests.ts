import { z } from 'zod';
import { HTTP_LIMITS } from './http-codes.js';
import { about, boolean, notificationId, notificationType, oneOf, opaque, optional, positive } from './http-fields.js';
import { type FilterFields, type FilterValues, filterFields } from './http-filters.js';

const NOT_A_LOCALE = 'must be a language tag, such as en or zh-CN';

/** The list's parameters that are not filters. */
const listFields = {
  threaded: boolean.meta(about('每个会话只列出最新的一条', 'One item for each thread: its newest notification')),
  since: opaque.meta(
    about('某次列表的 as_of；应答会多出 arrived', "An earlier list's as_of; the answer then has arrived"),
  ),
  page: positive.meta(about('页码，从 1 开始；有 cursor 时不起作用', 'The page, from 1; a cursor overrides it')),
  page_size: positive.meta(
    about(
      `每页条数，默认 ${HTTP_LIMITS.defaultPageSize}，最多按 ${HTTP_LIMITS.maxPageSize} 计`,
      `${HTTP_LIMITS.defaultPageSize} by default; more than ${HTTP_LIMITS.maxPageSize} counts as that`,
    ),
  ),
  cursor: opaque.meta(about('上一页的 next_cursor', "The previous page's next_cursor")),
};

/** The filters, for a catalog with these categories. Unknown parameters are dropped. */
export function filterQuery(categories: readonly string[]): z.ZodObject<FilterFields> {
  return z.object(filterFields(categories));
}

/** The list's query parameters. */
export function listQuery(categories: readonly string[]): z.ZodObject<FilterFields & typeof listFields> {
  return filterQuery(categories).extend(listFields);
}
export type ListQuery = z.output<ReturnType<typeof listQuery>>;

const by = oneOf(['tenant', 'ref_id', 'type']).meta({
  ...about('按什么分组；ref_id 须同时传入 ref_type', 'What to count by. ref_id needs ref_type'),
  example: 'type',
});

/** The query parameters of unread-counts. */
export function countsQuery(categories: readonly string[]): z.ZodObject<FilterFields & { by: typeof by }> {
  return z.object({ by, ...filterFields(categories) });
}
export type CountsQuery = z.output<ReturnType<typeof countsQuery>>;

/** What narrows read-all and archive-all, in the query or in a JSON body. */
export type ReadAllQuery = FilterValues;

/** The body of undo-read-all and undo-archive-all. */
export const UndoRequest = z.object({
  undo: z
    .string('must be the undo that read-all or archive-all gave')
    .meta(about('read-all 或 archive-all 返回的 undo', 'The undo that read-all or archive-all gave')),
});
export type UndoRequest = z.output<typeof UndoRequest>;

/** In the body of read-all and archive-all: an undo that the caller has even if the answer is lost. */
export const ChosenUndo = optional(z.string('must be the as_of of a list')).meta(
  about(
    '刚读取的列表的 as_of，只用一次；即使应答丢失，它也可作为本次请求的 undo',
    'The as_of of a list that was read just now, used once. It is an undo of this request, even if the answer is lost',
  ),
);

/** The query of the routes that give labels. */
export const LocaleQuery = z.object({
  locale: optional(z.string(NOT_A_LOCALE).max(100, NOT_A_LOCALE)).meta({
    ...about('名称所用的语言（BCP 47），默认为 LOCALE', 'The language of the labels (BCP 47); LOCALE by default'),
    example: 'en',
  }),
});
export type LocaleQuery = z.output<typeof LocaleQuery>;

/** A recipient's choices, as they are both sent and answered. */
export const Preferences = z.strictObject({
  muted_types: z
    .array(notificationType, 'must be an array of notification types')
    .meta(
      about('已静音的通知类型：新通知写入时即为已读', 'The muted types: new notifications of these arrive as read'),
    ),
});
export type Preferences = z.output<typeof Preferences>;

/** The path of the routes about one notification. */
export const IdPath = z.object({
  id: notificationId.meta({ ...about('通知 ID', "The notification's id"), example: '42' }),
});
