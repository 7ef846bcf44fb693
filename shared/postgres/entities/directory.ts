import type { InferEntity } from '@mikro-orm/postgresql';
import type { RecipientKind } from '../../contract/constants.js';
import { defineEntity, p } from '../orm.js';

/** The latest snapshot of an account or a customer. */
export const DirectoryRecipient = defineEntity({
  name: 'DirectoryRecipient',
  tableName: 'tb_directory_recipient',
  properties: {
    kind: p.text().$type<RecipientKind>().primary(),
    id: p.text().primary(),
    version: p.bigint('number'),
    enabled: p.boolean(),
    deleted: p.boolean(),
    roles: p.array(),
    locale: p.text().nullable(),
    time_zone: p.text().nullable(),
    unusable: p.array().nullable(),
    published_at: p.datetime().nullable(),
    published_seq: p.bigint('string').nullable(),
    updated_at: p.datetime().defaultRaw('now()'),
  },
});
export type DirectoryRecipient = InferEntity<typeof DirectoryRecipient>;

/** The latest snapshot of a shop. */
export const DirectoryShop = defineEntity({
  name: 'DirectoryShop',
  tableName: 'tb_directory_shop',
  properties: {
    id: p.text().primary(),
    version: p.bigint('number'),
    primary_account_id: p.text().nullable(),
    salesperson_id: p.text().nullable(),
    deleted: p.boolean().default(false),
    published_at: p.datetime().nullable(),
    published_seq: p.bigint('string').nullable(),
    updated_at: p.datetime().defaultRaw('now()'),
  },
});

/** One person in one role, shop or group. Triggers write those of roles and shops, from the snapshots. */
export const DirectoryMember = defineEntity({
  name: 'DirectoryMember',
  tableName: 'tb_directory_member',
  properties: {
    group_key: p.text().primary(),
    kind: p.text().$type<RecipientKind>().primary(),
    id: p.text().primary(),
    member: p.boolean().default(true),
    version: p.bigint('number').nullable(),
    published_at: p.datetime().nullable(),
    published_seq: p.bigint('string').nullable(),
  },
});

/** A tenant whose events reach nobody. */
export const ErasedTenant = defineEntity({
  name: 'ErasedTenant',
  tableName: 'tb_erased_tenant',
  properties: {
    tenant: p.text().primary(),
    erased_at: p.datetime().defaultRaw('now()'),
  },
});
