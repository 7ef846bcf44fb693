import { defineEntity, p } from '../orm.js';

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
    created_at: p.datetime().defaultRaw('now()'),
  },
});

/** A type whose events an operator has made to wait. */
export const Hold = defineEntity({
  name: 'Hold',
  tableName: 'tb_hold',
  properties: {
    type: p.text().primary(),
    actor: p.text(),
    held_at: p.datetime().defaultRaw('now()'),
  },
});

/** A finished pass of the janitor, and how much it deleted of each thing. */
export const JanitorRun = defineEntity({
  name: 'JanitorRun',
  tableName: 'tb_janitor_run',
  properties: {
    id: p.bigint('string').primary(),
    started_at: p.datetime(),
    finished_at: p.datetime().defaultRaw('now()'),
    deleted: p.json<Record<string, number>>(),
  },
});

/** How long the notifications of a category are kept, also after the catalog has dropped it. */
export const CategoryRetention = defineEntity({
  name: 'CategoryRetention',
  tableName: 'tb_category_retention',
  properties: {
    category: p.text().primary(),
    kept_days: p.integer(),
    kept_while_shown: p.boolean(),
  },
});
