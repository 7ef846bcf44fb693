import { z } from 'zod';
import { HTTP_LIMITS } from './http-codes.js';
import { about, boolean, notificationId, notificationType, opaque, optional, positive } from './http-fields.js';
import { type FilterFields, filterFields } from './http-filters.js';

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

/** The list's query parameters, for a catalog with these categories. Unknown parameters are dropped. */
export function listQuery(categories: readonly string[]): z.ZodObject<FilterFields<'list'> & typeof listFields> {
  return z.object({ ...filterFields('list', categories), ...listFields });
}
export type ListQuery = z.output<ReturnType<typeof listQuery>>;

/** What narrows read-all, in the query or in a JSON body. An unknown key is refused: a misspelt filter would mark more. */
export function readAllQuery(categories: readonly string[]): z.ZodObject<FilterFields<'readAll'>, z.core.$strict> {
  return z.strictObject(filterFields('readAll', categories));
}
export type ReadAllQuery = z.output<ReturnType<typeof readAllQuery>>;

/** The body of undo-read-all. */
export const UndoRequest = z.object({
  undo: z
    .string('must be the undo that read-all gave')
    .meta(about('read-all 返回的 undo', 'The undo that read-all gave')),
});
export type UndoRequest = z.output<typeof UndoRequest>;

/** The query of the routes that give labels. */
export const LocaleQuery = z.object({
  locale: optional(z.string(NOT_A_LOCALE).max(100, NOT_A_LOCALE)).meta({
    ...about('名称所用的语言（BCP 47），默认为 LOCALE', 'The language of the labels (BCP 47); LOCALE by default'),
    example: 'en',
  }),
});
export type LocaleQuery = z.output<typeof LocaleQuery>;

/** A recipient's choices, as they are both sent and answered. */
export const Preferences = z.object({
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
