import { z } from 'zod';
import { CATEGORIES, SEVERITIES, TARGET_TYPES } from './constants.js';

export type { ListQuery, ReadAllQuery } from './http-requests.js';

/** A public field's description, in Chinese and in English. */
export function about(chinese: string, english: string): { description: string } {
  return { description: `${chinese} / ${english}` };
}

const count = z.int().min(0);
const time = z.iso.datetime();
const category = z.enum(CATEGORIES).meta(about('类别', 'The category'));
const type = z.string().meta(about('通知类型，如 wallet.low_balance', 'The type, such as wallet.low_balance'));

/** One notification, as its recipient sees it. */
export const NotificationItem = z
  .object({
    id: z.string().meta(about('通知 ID', "The notification's id")),
    category,
    type,
    severity: z.enum(SEVERITIES).meta(about('严重级别', 'The severity')),
    title: z.string().meta(about('标题，纯文本', 'The title, in plain text')),
    body: z.string().meta(about('正文，纯文本', 'The body, in plain text')),
    ref_type: z.string().nullable().meta(about('关联资源的类型', 'The type of the resource that it is about')),
    ref_id: z.string().nullable().meta(about('关联资源的 ID', "That resource's id")),
    ref_key: z.string().nullable().meta(about('关联资源的键', "That resource's key")),
    is_read: z.boolean().meta(about('是否已读', 'Whether it has been read')),
    read_at: time.nullable().meta(about('首次已读的时间', 'When it was first read')),
    created_at: time.meta(about('写入时间', 'When it was written')),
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
});
export type NotificationPage = z.infer<typeof NotificationPage>;

/** What the bell shows. */
export const UnreadCount = z.object({
  count: count.meta(about('准确的未读数', 'The exact number of unread notifications')),
  display_count: z.string().meta(about('徽标文本："0" 至 "99"，或 "99+"', 'The badge: "0" to "99", or "99+"')),
});
export type UnreadCount = z.infer<typeof UnreadCount>;

/** Unread counts by category. */
export const UnreadSummary = z.object({
  total: count.meta(about('未读总数', 'Unread in all')),
  approval: count.meta(about('审批类未读数', 'Unread approval results')),
  expiry: count.meta(about('临期类未读数', 'Unread expiry reminders')),
  sync: count.meta(about('同步类未读数', 'Unread sync failures')),
  system: count.meta(about('系统类未读数', 'Unread system alerts')),
});
export type UnreadSummary = z.infer<typeof UnreadSummary>;

/** What read-all did. */
export const ReadAllResult = z.object({
  updated_count: count.meta(about('本次标为已读的条数', 'How many this request marked as read')),
});
export type ReadAllResult = z.infer<typeof ReadAllResult>;

/** Where a notification leads. Unless `available`, the other fields are null. */
export const Target = z.object({
  target_type: z
    .string()
    .nullable()
    .meta({ ...about('白名单中的目标类型', 'A target type that the catalog allows'), examples: [...TARGET_TYPES] }),
  target_id: z.string().nullable().meta(about('目标 ID，不会是 URL 或路径', "The target's id; never a URL or a path")),
  target_key: z.string().nullable().meta(about('目标键，不会是 URL 或路径', "The target's key; never a URL or a path")),
  available: z.boolean().meta(about('当前用户此刻能否打开', 'Whether the caller may open it now')),
});
export type Target = z.infer<typeof Target>;

/** One choice of the type filter. */
export const TypeInfo = z
  .object({ type, category, label: z.string().meta(about('显示名称', 'Its name, for people')) })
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
