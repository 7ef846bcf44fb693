import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';

/** How each content of an event ended, or that it is being retried. */
export const EventOutcome = defineEntity({
  name: 'EventOutcome',
  tableName: 'tb_event_outcome',
  properties: {
    event_id: p.text().primary(),
    digest: p.uuid().primary(),
    type: p.text().nullable(),
    outcome: p.text().$type<'retrying' | 'delivered' | 'no_recipient' | 'dead_letter' | 'discarded'>(),
    attempts: p.integer(),
    recipients: p.integer(),
    skipped: p.integer(),
    empty_roles: p.array().nullable(),
    reason: p.text().nullable(),
    recorded_at: p.datetime(),
  },
});
export type EventOutcome = InferEntity<typeof EventOutcome>;

/** A failure, a system alert or an operator's action. */
export const AuditEvent = defineEntity({
  name: 'AuditEvent',
  tableName: 'tb_audit_event',
  properties: {
    id: p.bigint('string').primary(),
    action: p.text(),
    event_id: p.text().nullable(),
    type: p.text().nullable(),
    actor: p.text(),
    detail: p.json<Record<string, unknown>>(),
  },
});

/** The latest snapshot of an account or a customer. */
export const DirectoryRecipient = defineEntity({
  name: 'DirectoryRecipient',
  tableName: 'tb_directory_recipient',
  properties: {
    kind: p.text().primary(),
    id: p.text().primary(),
    version: p.bigint('number'),
    enabled: p.boolean(),
    deleted: p.boolean(),
    roles: p.array(),
    updated_at: p.datetime(),
  },
});

/** The latest snapshot of a shop. */
export const DirectoryShop = defineEntity({
  name: 'DirectoryShop',
  tableName: 'tb_directory_shop',
  properties: {
    id: p.text().primary(),
    version: p.bigint('number'),
    primary_account_id: p.text(),
    salesperson_id: p.text().nullable(),
    updated_at: p.datetime(),
  },
});

/** Every entity, for MikroORM. */
export const ENTITIES = [EventOutcome, AuditEvent, DirectoryRecipient, DirectoryShop];
