import { z } from 'zod';
import { ITEM_FIELDS } from './columns.js';
import { about } from './http-fields.js';

export type { FilterValues as Filters } from './http-filters.js';
export type { CountsQuery, ListQuery, LocaleQuery, Preferences, ReadAllQuery, UndoRequest } from './http-requests.js';

const count = z.int().min(0);
const time = z.iso.datetime();
const { category, type } = ITEM_FIELDS;
const label = z.string().meta(about('显示名称', 'Its name, for people'));

/** The thread that an item stands for, counted over the rows that pass the list's filters. */
export const Thread = z.object({
  key: z.string().meta(about('会话的键，可传给 thread 参数', 'An opaque key, for the thread parameter')),
  count: count.meta(about('会话中的通知数', 'How many notifications it has')),
  unread: count.meta(about('其中的未读数', 'How many of them are unread')),
});
export type Thread = z.infer<typeof Thread>;

/** One notification, as its recipient sees it. */
export const NotificationItem = z
  .object({
    ...ITEM_FIELDS,
    thread: Thread.nullable()
      .optional()
      .meta(
        about('仅在 threaded=true 时出现；不属于会话则为 null', 'Only with threaded=true; null if it has no thread'),
      ),
  })
  .meta({ id: 'NotificationItem' });
export type NotificationItem = z.infer<typeof NotificationItem>;

/** One page of the list. */
export const NotificationPage = z.object({
  items: z.array(NotificationItem).meta(about('本页通知，最新的在前', "The page's notifications, newest first")),
  total: count.meta(about('符合筛选条件的总数', 'How many match the filters, on all pages')),
  page: z.int().min(1).meta(about('请求的页码', 'The page that was asked for')),
  page_size: z.int().min(1).meta(about('实际采用的每页条数', 'The page size that was applied')),
  next_cursor: z.string().nullable().meta(about('下一页的游标，末页为 null', 'The next cursor; null on the last page')),
  as_of: z.string().meta(about('读取此列表的时刻，内容不透明', 'An opaque mark of the moment when this list was read')),
  unread: count.meta(about('符合筛选条件的未读通知数', 'How many unread notifications pass the filters')),
  unread_count: count.meta(
    about('徽标上的未读数，只受租户限制', 'How many are unread, as on the badge. Only the tenant narrows it'),
  ),
  arrived: count
    .optional()
    .meta(
      about(
        '仅在传入 since 时出现：此后新到且符合筛选条件的条数',
        'Only with since: how many that pass the filters came after it',
      ),
    ),
});
export type NotificationPage = z.infer<typeof NotificationPage>;

/** What the bell shows. */
export const UnreadCount = z.object({
  count: count.meta(about('准确的未读数', 'The exact number of unread notifications')),
  display_count: z.string().meta(about('徽标文本："0" 至 "99"，或 "99+"', 'The badge: "0" to "99", or "99+"')),
});
export type UnreadCount = z.infer<typeof UnreadCount>;

/** Unread counts: `total`, and a key for each category of the catalog. */
export type UnreadSummary = { total: number } & Record<string, number>;

/** The schema of the summary, for a catalog with these categories. */
export function unreadSummary(categories: readonly string[]): z.ZodType<UnreadSummary> {
  const byCategory = categories.map(
    (name) => [name, count.meta(about(`${name} 类的未读数`, `Unread in ${name}`))] as const,
  );
  return z.object({ total: count.meta(about('未读总数', 'Unread in all')), ...Object.fromEntries(byCategory) });
}

/** One of the counts of unread-counts. */
export const KeyCount = z
  .object({
    key: z
      .string()
      .nullable()
      .meta(
        about(
          '租户、目标或类型；没有则为 null',
          'The tenant, target or type; null for the notifications that have none',
        ),
      ),
    count: count.meta(about('其未读数', 'Its number of unread notifications')),
  })
  .meta({ id: 'KeyCount' });
export type KeyCount = z.infer<typeof KeyCount>;

/** What read-all or archive-all did. */
export const ReadAllResult = z.object({
  updated_count: count.meta(about('本次标记的条数', 'How many this request marked')),
  undo: z
    .string()
    .nullable()
    .meta(
      about(
        '传给对应的 undo 路由可撤销；未标记任何通知则为 null',
        'For the route that undoes it; null if nothing was marked',
      ),
    ),
});
export type ReadAllResult = z.infer<typeof ReadAllResult>;

/** What an undo did. */
export const UndoResult = z.object({
  updated_count: count.meta(about('恢复的条数', 'How many this request restored')),
});
export type UndoResult = z.infer<typeof UndoResult>;

/** Where a notification leads. Unless `available`, the other fields are null. */
export const Target = z.object({
  target_type: z.string().nullable().meta(about('白名单中的目标类型', 'A target type that the catalog allows')),
  target_id: z.string().nullable().meta(about('目标 ID，不会是 URL 或路径', "The target's id; never a URL or a path")),
  target_key: z.string().nullable().meta(about('目标键，不会是 URL 或路径', "The target's key; never a URL or a path")),
  tenant: ITEM_FIELDS.tenant,
  available: z.boolean().meta(about('当前用户此刻能否打开', 'Whether the caller may open it now')),
});
export type Target = z.infer<typeof Target>;

/** One category that the caller's family can receive. */
export const CategoryInfo = z
  .object({
    category,
    label,
    icon: z.string().nullable().meta(about('内置图标的名称', "The name of one of the components' icons")),
    tab: z
      .string()
      .nullable()
      .meta(
        about(
          '抽屉中标签页的名称；名称相同的类别共用一页',
          'The label of its tab in the drawer, which categories may share',
        ),
      ),
  })
  .meta({ id: 'CategoryInfo' });
export type CategoryInfo = z.infer<typeof CategoryInfo>;

/** One type that the caller's family can receive. */
export const TypeInfo = z
  .object({
    type,
    category,
    label,
    can_mute: z.boolean().meta(about('接收人能否将其静音', 'Whether a recipient may mute it')),
  })
  .meta({ id: 'TypeInfo' });
export type TypeInfo = z.infer<typeof TypeInfo>;

/** The wrapper of every answer. On failure `code` is not 0, and `data` is null. */
export interface ApiEnvelope<Data> {
  code: number;
  msg: string;
  data: Data;
  timestamp: string;
}

/** The schema of an answer that carries this `data`. */
export function envelopeOf<Data>(data: z.ZodType<Data>): z.ZodType<ApiEnvelope<Data>> {
  return z.object({
    code: z.int().meta(about('成功为 0，否则为稳定的错误码', '0 on success, otherwise a stable error code')),
    msg: z.string().meta(about('给开发者看的说明', 'An explanation for developers')),
    data: data.meta(about('结果，失败时为 null', 'The result; null on failure')),
    timestamp: time.meta(about('应答时间', 'When the answer was made')),
  });
}
