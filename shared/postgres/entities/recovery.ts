import type { EntityManager, InferEntity } from '@mikro-orm/postgresql';
import { UsageError } from '../../contract/errors.js';
import { defineEntity, p } from '../orm.js';

/** Where an outbox is, seen from Belfry's database. */
export const OutboxLocation = defineEntity({
  name: 'OutboxLocation',
  tableName: 'tb_outbox_location',
  properties: {
    outbox_id: p.text().primary(),
    local_schema: p.text().nullable(),
    shares_server: p.boolean(),
    rewound_at: p.datetime().nullable(),
  },
});

/** How far the database has come in the stream. There is one row. */
export const StreamCheckpoint = defineEntity({
  name: 'StreamCheckpoint',
  tableName: 'tb_stream_checkpoint',
  properties: {
    id: p.integer().primary().default(1),
    consumer_created: p.text().nullable(),
    stream_seq: p.bigint('number').default(0),
    bulk_types: p.array().defaultRaw("'{}'"),
    deliveries: p.bigint('number').default(0),
    recorded_at: p.datetime().nullable(),
    storage: p.text().nullable(),
    timeline: p.text().nullable(),
    incarnation: p.text().nullable(),
    changed_at: p.datetime().nullable(),
    holder: p.uuid().nullable(),
    leased_until: p.datetime().nullable(),
    attempts: p.integer().default(0),
  },
});

/** The error for a checkpoint whose row has been deleted. */
export const missingCheckpoint = (): Error =>
  new UsageError('tb_stream_checkpoint has lost its row: INSERT INTO tb_stream_checkpoint DEFAULT VALUES');

/** Reads the checkpoint's one row. */
export function readCheckpoint(em: EntityManager): Promise<InferEntity<typeof StreamCheckpoint>> {
  return em.findOneOrFail(StreamCheckpoint, 1, { failHandler: missingCheckpoint });
}

/** A time that the database was found to have gone back in time. */
export const DatabaseRewind = defineEntity({
  name: 'DatabaseRewind',
  tableName: 'tb_database_rewind',
  properties: {
    incarnation: p.text().primary(),
    noticed_at: p.datetime().defaultRaw('now()'),
    lost_events: p.integer(),
    undone_events: p.integer(),
    missing_messages: p.bigint('number'),
    stream_is_newer: p.boolean().default(false),
  },
});
