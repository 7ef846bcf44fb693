import { defineEntity, p } from '../orm.js';

// These tables are in the business database. A query gives their schema, `OUTBOX_SCHEMA`, as its `schema` option.

/** A committed event that has no outcome yet. */
export const OutboxEvent = defineEntity({
  name: 'OutboxEvent',
  tableName: 'tb_outbox_event',
  schema: '*',
  properties: {
    id: p.bigint('string').primary(),
    uid: p.uuid().defaultRaw('gen_random_uuid()'),
    event_id: p.text().nullable(),
    type: p.text().nullable(),
    data: p.text().nullable(),
    stream_seq: p.bigint('number').nullable(),
    stream_created: p.text().nullable(),
    republished: p.integer().default(0),
    passed: p.integer().default(0),
    created_at: p.datetime().defaultRaw('clock_timestamp()'),
  },
});

/** The one row that tells this outbox from the others that feed the same Belfry. */
export const OutboxIdentity = defineEntity({
  name: 'OutboxIdentity',
  tableName: 'tb_outbox_identity',
  schema: '*',
  properties: {
    id: p.uuid().primary(),
  },
});
