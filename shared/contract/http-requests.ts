import { z } from 'zod';
import { EVENT_TYPE_PATTERN, SEVERITIES } from './constants.js';
import { HTTP_LIMITS } from './http-codes.js';
import { about } from './http-descriptions.js';

// Each message completes a sentence that begins with the parameter's name.
const NOT_POSITIVE = 'must be a whole number from 1';
const NOT_AN_ID = "must be a notification's id: digits, in a string if there are more than 15";
const NOT_A_TYPE = 'must be a notification type, such as order.shipped';
const NOT_A_LOCALE = 'must be a language tag, such as en or zh-CN';

const BOOLEANS = new Map<unknown, boolean>(Object.entries({ true: true, false: false, 1: true, 0: false }));

const oneOf = <const Values extends readonly string[]>(values: Values): z.ZodType<Values[number]> =>
  z.enum(values, `must be one of ${values.join(', ')}`);

/** A parameter for which an empty value means none. `convert` turns what was sent into what is checked. */
function optional<Value>(
  schema: z.ZodType<Value>,
  convert = (sent: unknown): unknown => sent,
): z.ZodOptional<z.ZodType<Value | undefined>> {
  const isEmpty = (sent: unknown): boolean => sent === '' || sent === undefined;
  return z.preprocess((sent) => (isEmpty(sent) ? undefined : convert(sent)), schema.optional()).optional();
}

/** The items of a parameter that is repeated, separated by commas, or both. */
function splitItems(sent: unknown): unknown[] {
  return [sent].flat().flatMap((item) => {
    if (item === '') return [];
    // Commas alone name nothing. They are kept, and so refused, because an empty list would mean "everything".
    return (typeof item === 'string' && item.match(/[^,]+/g)) || [item];
  });
}

const categoryFilter = (categories: readonly string[]): z.ZodOptional<z.ZodType<string[] | undefined>> =>
  optional(z.array(oneOf(categories)), splitItems).meta(
    about('只限这些类别，可用逗号分隔或重复传入', 'Only these categories, separated by commas or repeated'),
  );

const positive = optional(z.int(NOT_POSITIVE).min(1, NOT_POSITIVE), (sent) =>
  typeof sent === 'string' && /^\d+$/.test(sent) ? Math.min(Number(sent), Number.MAX_SAFE_INTEGER) : sent,
);
const boolean = optional(z.boolean('must be true or false'), (sent) => BOOLEANS.get(sent) ?? sent);
/** A value that an earlier answer gave. The query that uses it checks what is inside. */
const opaque = optional(z.string('must be one string'));
const id = z.string(NOT_AN_ID).regex(/^\d+$/, NOT_AN_ID);
const type = z.string(NOT_A_TYPE).regex(EVENT_TYPE_PATTERN, NOT_A_TYPE);

/** The filters that the list and read-all share. `categoryFilter` is added to them, since it depends on the catalog. */
const filters = {
  type: optional(type).meta(about('只限此通知类型', 'Only this notification type')),
  severity: optional(oneOf(SEVERITIES)).meta(about('只限此严重级别', 'Only this severity')),
  thread: opaque.meta(about('只限此会话，取自 thread.key', "Only this thread: an item's thread.key")),
  as_of: opaque.meta(
    about('只限读取某次列表时已有的通知，取自它的 as_of', "Only what existed when a list was read: that list's as_of"),
  ),
};

const listFields = {
  ...filters,
  is_read: boolean.meta({ ...about('只看已读或只看未读', 'Only those read, or only those unread'), example: false }),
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

const readAllFields = {
  ...filters,
  up_to_id: optional(id, (sent) => (Number.isSafeInteger(sent) ? String(sent) : sent)).meta(
    about('只限 ID 不大于此值的通知', 'Only notifications whose id is at most this'),
  ),
};

type CategoryField = { category: ReturnType<typeof categoryFilter> };

/** The list's query parameters, for a catalog with these categories. Unknown parameters are dropped. */
export function listQuery(categories: readonly string[]): z.ZodObject<CategoryField & typeof listFields> {
  return z.object({ category: categoryFilter(categories), ...listFields });
}
export type ListQuery = z.output<ReturnType<typeof listQuery>>;

/** What narrows read-all, in the query or in a JSON body. An unknown key is refused: a misspelt filter would mark more. */
export function readAllQuery(
  categories: readonly string[],
): z.ZodObject<CategoryField & typeof readAllFields, z.core.$strict> {
  return z.strictObject({ category: categoryFilter(categories), ...readAllFields });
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
    .array(type, 'must be an array of notification types')
    .meta(
      about('已静音的通知类型：新通知写入时即为已读', 'The muted types: new notifications of these arrive as read'),
    ),
});
export type Preferences = z.output<typeof Preferences>;

/** The path of the routes about one notification. */
export const IdPath = z.object({ id: id.meta({ ...about('通知 ID', "The notification's id"), example: '42' }) });
