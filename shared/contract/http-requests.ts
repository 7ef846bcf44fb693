import { z } from 'zod';
import { CATEGORIES, EVENT_TYPE_PATTERN, SEVERITIES } from './constants.js';
import { about } from './http.js';
import { HTTP_LIMITS } from './http-codes.js';

// Each message completes a sentence that begins with the parameter's name.

const oneOf = <const Values extends readonly string[]>(values: Values): z.ZodType<Values[number]> =>
  z.enum(values, `must be one of ${values.join(', ')}`);

/** A parameter for which an empty value means none. `read` turns what was sent into what the schema checks. */
function optional<Value>(
  schema: z.ZodType<Value>,
  read = (sent: unknown): unknown => sent,
): z.ZodOptional<z.ZodType<Value | undefined>> {
  return z
    .preprocess((sent) => (sent === '' || sent === undefined ? undefined : read(sent)), schema.optional())
    .optional();
}

const categories = optional(z.array(oneOf(CATEGORIES)), (sent) =>
  [sent].flat().flatMap((item) => {
    if (item === '') return [];
    // Commas alone name nothing, and must not pass for "everything".
    return (typeof item === 'string' && item.match(/[^,]+/g)) || [item];
  }),
);

const POSITIVE = 'must be a whole number from 1';
const positive = optional(z.int(POSITIVE).min(1, POSITIVE), (sent) =>
  typeof sent === 'string' && /^\d+$/.test(sent) ? Math.min(Number(sent), Number.MAX_SAFE_INTEGER) : sent,
);

const BOOLEANS = new Map<unknown, boolean>(Object.entries({ true: true, false: false, 1: true, 0: false }));
const ID = "must be a notification's id: digits, in a string if there are more than 15";
const TYPE = 'must be a notification type, such as wallet.low_balance';
const id = z.string(ID).regex(/^\d+$/, ID);

/** The list's query parameters. Unknown ones are dropped. */
export const ListQuery = z.object({
  category: categories.meta(about('类别，可用逗号分隔或重复传入', 'Categories, separated by commas or repeated')),
  type: optional(z.string(TYPE).regex(EVENT_TYPE_PATTERN, TYPE)).meta(about('通知类型', 'A notification type')),
  severity: optional(oneOf(SEVERITIES)).meta(about('严重级别', 'A severity')),
  is_read: optional(z.boolean('must be true or false'), (sent) => BOOLEANS.get(sent) ?? sent).meta(
    about('只看已读或只看未读', 'Only those read, or only those unread'),
  ),
  page: positive.meta(about('页码，从 1 开始；有 cursor 时不起作用', 'The page, from 1; a cursor overrides it')),
  page_size: positive.meta(
    about(
      `每页条数，默认 ${HTTP_LIMITS.defaultPageSize}，最多按 ${HTTP_LIMITS.maxPageSize} 计`,
      `${HTTP_LIMITS.defaultPageSize} by default; more than ${HTTP_LIMITS.maxPageSize} counts as that`,
    ),
  ),
  cursor: optional(z.string('must be given once')).meta(about('上一页的 next_cursor', "The last page's next_cursor")),
});
export type ListQuery = z.output<typeof ListQuery>;

/** What narrows read-all, in the query or in a JSON body. It cannot be undone, so an unknown key is refused. */
export const ReadAllQuery = z.strictObject({
  category: categories.meta(about('只处理这些类别', 'Only these categories')),
  up_to_id: optional(id, (sent) => (Number.isSafeInteger(sent) ? String(sent) : sent)).meta(
    about('只处理 ID 不大于此值的通知', 'Only notifications whose id is at most this'),
  ),
});
export type ReadAllQuery = z.output<typeof ReadAllQuery>;

/** The path of the routes about one notification. */
export const IdPath = z.object({ id: id.meta(about('通知 ID', "The notification's id")) });
