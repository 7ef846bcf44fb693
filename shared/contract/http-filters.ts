import type { z } from 'zod';
import { SEVERITIES } from './constants.js';
import { about, boolean, listOf, notificationId, notificationType, oneOf, opaque, optional } from './http-fields.js';

/** What takes filters: a route, or the feeds of belfry/inbox, which keep theirs in the page's address. */
export type FilterUse = 'list' | 'readAll' | 'feed';

/** A parameter that narrows the rows of an inbox. */
export interface Filter {
  usedBy: readonly FilterUse[];
  meta: z.GlobalMeta;
  /** Its schema, for a catalog with these categories. */
  schema(categories: readonly string[]): z.ZodType;
  /** The type of its value in SQL. */
  sqlType: string;
  /** The condition on the row `own`, in SQL. `value` is null if the request does not have the filter. */
  predicate(value: string): string;
  /** Whether ix_notification_unread and ix_notification_category both hold every column that the predicate reads. */
  indexed: boolean;
}

const equals = (column: string) => (value: string) => `${value} IS NULL OR own.${column} = ${value}`;
const isAmong = (column: string) => (values: string) => `${values} IS NULL OR own.${column} = ANY (${values})`;

/** Every filter, in the order of the reference. docs/architecture.md says how to add one. */
export const FILTERS = {
  category: {
    usedBy: ['list', 'readAll', 'feed'],
    meta: about('只限这些类别，可用逗号分隔或重复传入', 'Only these categories, separated by commas or repeated'),
    schema: (categories) => listOf(oneOf(categories)),
    sqlType: 'text[]',
    predicate: isAmong('category'),
    indexed: true,
  },
  type: {
    usedBy: ['list', 'readAll', 'feed'],
    meta: about('只限此通知类型', 'Only this notification type'),
    schema: () => optional(notificationType),
    sqlType: 'text',
    predicate: equals('type'),
    indexed: false,
  },
  severity: {
    usedBy: ['list', 'readAll', 'feed'],
    meta: about('只限此严重级别', 'Only this severity'),
    schema: () => optional(oneOf(SEVERITIES)),
    sqlType: 'text',
    predicate: equals('severity'),
    indexed: false,
  },
  thread: {
    usedBy: ['list', 'readAll'],
    meta: about('只限此会话，取自 thread.key', "Only this thread: an item's thread.key"),
    schema: () => opaque,
    sqlType: 'bigint',
    predicate: equals('thread'),
    indexed: false,
  },
  as_of: {
    usedBy: ['list', 'readAll'],
    meta: about(
      '只限读取某次列表时已有的通知，取自它的 as_of',
      "Only what existed when a list was read: that list's as_of",
    ),
    schema: () => opaque,
    sqlType: 'belfry_as_of',
    predicate: (asOf) => `belfry_committed_by(${asOf}, own.created_xid, own.created_at)`,
    indexed: false,
  },
  is_read: {
    usedBy: ['list', 'feed'],
    meta: { ...about('只看已读或只看未读', 'Only those read, or only those unread'), example: false },
    schema: () => boolean,
    sqlType: 'boolean',
    predicate: equals('is_read'),
    indexed: false,
  },
  up_to_id: {
    usedBy: ['readAll'],
    meta: about('只限 ID 不大于此值的通知', 'Only notifications whose id is at most this'),
    schema: () => optional(notificationId, (sent) => (Number.isSafeInteger(sent) ? String(sent) : sent)),
    sqlType: 'bigint',
    predicate: (id) => `${id} IS NULL OR own.id <= ${id}`,
    indexed: false,
  },
} satisfies Record<string, Filter>;

type Table = typeof FILTERS;
export type FilterName = keyof Table;

/** Values for any of the filters. */
export type FilterValues = { [Name in FilterName]?: z.output<ReturnType<Table[Name]['schema']>> };

/** Values for the filters that have this use. */
export type FiltersOf<Use extends FilterUse> = {
  [Name in keyof FilterValues as Use extends Table[Name]['usedBy'][number] ? Name : never]: FilterValues[Name];
};

/** The names of the filters that have this use. */
export function filtersOf(use: FilterUse): FilterName[] {
  const rows = Object.entries<Filter>(FILTERS).filter(([, { usedBy }]) => usedBy.includes(use));
  return rows.map(([name]) => name as FilterName);
}

/** Those filters as the fields of a `z.object`, for a catalog with these categories. */
export function filterFields<Use extends FilterUse>(use: Use, categories: readonly string[]): FilterFields<Use> {
  const fields = filtersOf(use).map((name) => [name, FILTERS[name].schema(categories).meta(FILTERS[name].meta)]);
  return Object.fromEntries(fields);
}

/** What `filterFields` gives. */
export type FilterFields<Use extends FilterUse> = {
  [Name in keyof FiltersOf<Use> & FilterName]: ReturnType<Table[Name]['schema']>;
};
