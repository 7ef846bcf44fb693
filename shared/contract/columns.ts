import { z } from 'zod';
import { SEVERITIES } from './constants.js';
import { about } from './http-fields.js';

/** A column of `tb_notification` that a catalog's entry fills, that an item shows, or both. */
export interface Column {
  sqlType: 'text' | 'bigint' | 'boolean' | 'timestamptz' | 'jsonb';
  /** Where the writer finds the value, under the column's name: in the event's draft, or in its default text. */
  from?: 'draft' | 'text';
  /** Its field in an item. An optional field is left out of the item while the column is null. */
  field?: z.ZodType;
}

/** The columns, in the order of an item's fields. docs/architecture.md says how to add one. */
export const COLUMNS = {
  id: { sqlType: 'bigint', field: z.string().meta(about('通知 ID', "The notification's id")) },
  category: { sqlType: 'text', from: 'draft', field: z.string().meta(about('类别', 'The category')) },
  type: {
    sqlType: 'text',
    field: z.string().meta(about('通知类型，如 order.shipped', 'The type, such as order.shipped')),
  },
  severity: {
    sqlType: 'text',
    from: 'draft',
    field: z
      .enum(SEVERITIES)
      .meta(
        about(
          '严重级别；会话取其未读通知中最高的',
          'The severity; for a thread, the highest of its unread notifications',
        ),
      ),
  },
  title: { sqlType: 'text', from: 'text', field: z.string().meta(about('标题，纯文本', 'The title, in plain text')) },
  body: { sqlType: 'text', from: 'text', field: z.string().meta(about('正文，纯文本', 'The body, in plain text')) },
  ref_type: {
    sqlType: 'text',
    from: 'draft',
    field: z.string().nullable().meta(about('关联资源的类型', 'The type of the resource that it is about')),
  },
  ref_id: {
    sqlType: 'text',
    from: 'draft',
    field: z.string().nullable().meta(about('关联资源的 ID', "That resource's id")),
  },
  ref_key: {
    sqlType: 'text',
    from: 'draft',
    field: z.string().nullable().meta(about('关联资源的键', "That resource's key")),
  },
  is_read: { sqlType: 'boolean', field: z.boolean().meta(about('是否已读', 'Whether it has been read')) },
  read_at: {
    sqlType: 'timestamptz',
    field: z.iso.datetime().nullable().meta(about('首次已读的时间', 'When it was first read')),
  },
  created_at: { sqlType: 'timestamptz', field: z.iso.datetime().meta(about('写入时间', 'When it was written')) },
  tenant: {
    sqlType: 'text',
    from: 'draft',
    field: z.string().optional().meta(about('所属租户的 ID；没有则不出现', "Its tenant's id, if it has one")),
  },
  details: {
    sqlType: 'jsonb',
    from: 'draft',
    field: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
      .optional()
      .meta(about('供宿主页面自行渲染的值；没有则不出现', "Values for the host's own rendering, if it has any")),
  },
  expires_at: { sqlType: 'timestamptz', from: 'draft' },
  // The entry's key for the thread is text. The write stores its hash.
  thread: { sqlType: 'text', from: 'draft' },
} satisfies Record<string, Column>;

type Table = typeof COLUMNS;

type ItemFields = {
  [Name in keyof Table as Table[Name] extends { field: z.ZodType } ? Name : never]: Table[Name] extends {
    field: infer Field;
  }
    ? Field
    : never;
};

/** The fields that an item takes from its row, for a `z.object`. */
export const ITEM_FIELDS = Object.fromEntries(
  Object.entries<Column>(COLUMNS).flatMap(([name, { field }]) => (field ? [[name, field]] : [])),
) as ItemFields;
