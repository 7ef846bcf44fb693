import type { z } from 'zod';
import { SEVERITIES } from './constants.js';
import {
  about,
  boolean,
  idToText,
  listOf,
  notificationId,
  notificationType,
  oneOf,
  opaque,
  optional,
  searchText,
  targetIds,
  targetType,
  tenantId,
} from './http-fields.js';

/** A parameter that narrows the rows of an inbox. The list, the counts, read-all and archive-all take every one. */
export interface Filter {
  meta: z.GlobalMeta;
  /** Its schema, for a catalog with these categories. */
  schema(categories: readonly string[]): z.ZodType;
  /** The type of its value in SQL. */
  sqlType: string;
  /** The condition on the row `own`, in SQL. `value` is null if the request does not have the filter. */
  predicate(value: string): string;
  /** Whether ix_notification_unread and ix_notification_category both hold every column that the predicate reads. */
  indexed: boolean;
  /** Whether read-all and archive-all refuse an empty value, which elsewhere means no filter. */
  neverEmpty?: boolean;
}

const equals = (column: string) => (value: string) => `${value} IS NULL OR own.${column} = ${value}`;

/** The condition that the row `own` shows in a tenant. A row without one shows in every tenant. */
export function showsInTenant(tenant: string): string {
  return `${tenant} IS NULL OR own.tenant IS NULL OR own.tenant = ${tenant}`;
}

/** The condition that the row `own` is in the archive. An unread one never is, not even if 0.2.0 has marked it. */
export const IS_ARCHIVED = '(own.archived_at IS NOT NULL AND own.is_read)';

/** Every filter, in the order of the reference. docs/architecture.md says how to add one. */
export const FILTERS = {
  category: {
    meta: about('只限这些类别，可用逗号分隔或重复传入', 'Only these categories, separated by commas or repeated'),
    schema: (categories) => listOf(oneOf(categories)),
    sqlType: 'text[]',
    predicate: (names) => `${names} IS NULL OR own.category = ANY (${names})`,
    indexed: true,
  },
  type: {
    meta: about('只限此通知类型', 'Only this notification type'),
    schema: () => optional(notificationType),
    sqlType: 'text',
    predicate: equals('type'),
    indexed: false,
  },
  severity: {
    meta: about('只限此严重级别', 'Only this severity'),
    schema: () => optional(oneOf(SEVERITIES)),
    sqlType: 'text',
    predicate: equals('severity'),
    indexed: false,
  },
  is_read: {
    meta: { ...about('只限已读或只限未读', 'Only those read, or only those unread'), example: false },
    schema: () => boolean,
    sqlType: 'boolean',
    predicate: equals('is_read'),
    indexed: true,
  },
  archived: {
    meta: about('默认为 false；true 表示只限已归档的通知', 'false by default; true gives only the archive'),
    schema: () => boolean,
    sqlType: 'boolean',
    predicate: (archived) => `${IS_ARCHIVED} = (${archived} IS TRUE)`,
    indexed: true,
  },
  tenant: {
    meta: about(
      '只限此租户的通知，以及不属于任何租户的通知',
      "Only this tenant's notifications, and those without a tenant",
    ),
    schema: () => tenantId,
    sqlType: 'text',
    predicate: showsInTenant,
    indexed: true,
    neverEmpty: true,
  },
  ref_type: {
    meta: about('只限此类目标', 'Only this kind of target'),
    schema: () => targetType,
    sqlType: 'text',
    predicate: equals('ref_type'),
    indexed: false,
  },
  ref_id: {
    meta: about(
      '只限这些目标的 ID 或键，最多 100 个，用逗号分隔；须同时传入 ref_type',
      "Only these targets' ids or keys, up to 100, separated by commas. It needs ref_type",
    ),
    schema: () => targetIds,
    sqlType: 'text[]',
    predicate: (ids) => `${ids} IS NULL OR own.ref_id = ANY (${ids}) OR own.ref_key = ANY (${ids})`,
    indexed: false,
    neverEmpty: true,
  },
  thread: {
    meta: about('只限此会话，取自 thread.key', "Only this thread: an item's thread.key"),
    schema: () => opaque,
    sqlType: 'bigint',
    predicate: equals('thread'),
    indexed: false,
  },
  as_of: {
    meta: about(
      '只限读取某次列表时已有的通知，取自它的 as_of',
      "Only what existed when a list was read: that list's as_of",
    ),
    schema: () => opaque,
    sqlType: 'belfry_as_of',
    predicate: (asOf) => `belfry_committed_by(${asOf}, own.created_xid, own.created_at)`,
    indexed: false,
  },
  up_to_id: {
    meta: about('只限 ID 不大于此值的通知', 'Only notifications whose id is at most this'),
    schema: () => optional(notificationId, idToText),
    sqlType: 'bigint',
    predicate: (id) => `${id} IS NULL OR own.id <= ${id}`,
    indexed: false,
  },
  // This one costs the most, so it is tested last.
  q: {
    meta: about(
      '搜索：每个词都出现在标题或正文中，不分大小写，最多 100 个字符',
      'A search of up to 100 characters: every word occurs in the title or body, in any letter case',
    ),
    schema: () => searchText,
    sqlType: 'text[]',
    predicate: (patterns) => `${patterns} IS NULL OR (own.title || ' ' || own.body) COLLATE "C" ~ ALL (${patterns})`,
    indexed: false,
    neverEmpty: true,
  },
} satisfies Record<string, Filter>;

type Table = typeof FILTERS;
export type FilterName = keyof Table;

/** The names of all filters, and of those that are `indexed`. */
export const FILTER_NAMES = Object.keys(FILTERS) as FilterName[];
export const INDEXED_FILTERS = FILTER_NAMES.filter((name) => FILTERS[name].indexed);

/** The filters as the fields of a `z.object`. */
export type FilterFields = { [Name in FilterName]: ReturnType<Table[Name]['schema']> };

/** Values for any of the filters. */
export type FilterValues = { [Name in FilterName]?: z.output<FilterFields[Name]> };

/** Those fields, for a catalog with these categories. */
export function filterFields(categories: readonly string[]): FilterFields {
  const fields = FILTER_NAMES.map((name) => [name, FILTERS[name].schema(categories).meta(FILTERS[name].meta)]);
  return Object.fromEntries(fields);
}
