import type { InferEntity } from '@mikro-orm/postgresql';
import type { RecipientKind } from '../../contract/constants.js';
import { defineEntity, p } from '../orm.js';

/** How an event ended. It is unfinished while `retrying`, or `waiting` as a reminder, a bulk event or a held one. */
export type Outcome = 'retrying' | 'waiting' | 'delivered' | 'no_recipient' | 'cancelled' | 'dead_letter' | 'discarded';

/** The outcome of each content of an event. */
export const EventOutcome = defineEntity({
  name: 'EventOutcome',
  tableName: 'tb_event_outcome',
  properties: {
    event_id: p.text().primary(),
    digest: p.uuid().primary(),
    type: p.text().nullable(),
    outcome: p.text().$type<Outcome>(),
    attempts: p.integer(),
    crashes: p.integer().default(0),
    recipients: p.integer().default(0),
    left_alone: p.integer().nullable(),
    skipped: p.integer().default(0),
    empty_roles: p.array().nullable(),
    empty_groups: p.array().nullable(),
    target_type: p.text().nullable(),
    target_id: p.text().nullable(),
    tenant: p.text().nullable(),
    only_recipient: p.text().nullable(),
    written_up_to: p.text().nullable(),
    is_reminder: p.boolean().nullable(),
    reason: p.text().nullable(),
    subject: p.text().nullable(),
    // Up to a megabyte, so it is read only with `populate: ['payload']`.
    payload: p.blob().nullable().lazy(),
    due_at: p.datetime().nullable(),
    published_at: p.datetime().nullable(),
    published_seq: p.bigint('string').nullable(),
    recorded_at: p.datetime().defaultRaw('now()'),
  },
});
export type EventOutcome = InferEntity<typeof EventOutcome>;

/** A view: the outcomes whose event's bytes are kept, without those bytes. */
export const ReplayableEvent = defineEntity({
  name: 'ReplayableEvent',
  tableName: 'belfry_replayable_event',
  properties: {
    event_id: p.text().primary(),
    digest: p.uuid().primary(),
    outcome: p.text().$type<Outcome>(),
    empty_roles: p.array().nullable(),
    recorded_at: p.datetime(),
  },
});

/** Someone whom an event named, and who got no notification. */
export const SkippedRecipient = defineEntity({
  name: 'SkippedRecipient',
  tableName: 'tb_skipped_recipient',
  properties: {
    recipient_kind: p.text().$type<RecipientKind>().primary(),
    recipient_id: p.text().primary(),
    event_id: p.text().primary(),
    reason: p.text().$type<'disabled' | 'deleted' | 'excepted' | 'cancelled' | 'failed'>(),
    created_at: p.datetime().defaultRaw('now()'),
  },
});
export type SkippedRecipient = InferEntity<typeof SkippedRecipient>;

/** Tells a relay that these rows of its outbox have an outcome. */
export const OutboxReceipt = defineEntity({
  name: 'OutboxReceipt',
  tableName: 'tb_outbox_receipt',
  properties: {
    outbox_id: p.text().primary(),
    id: p.bigint('string').primary().autoincrement(),
    row_ids: p.text(),
    row_uids: p.text(),
    created_at: p.datetime().defaultRaw('now()'),
  },
});

/** Which replica relays an outbox, and what that replica last saw. */
export const OutboxRelay = defineEntity({
  name: 'OutboxRelay',
  tableName: 'tb_outbox_relay',
  properties: {
    outbox_id: p.text().primary(),
    name: p.text(),
    identity: p.uuid().nullable(),
    server: p.text().nullable(),
    first_heartbeat_at: p.datetime().defaultRaw('now()'),
    holder: p.uuid().nullable(),
    leased_until: p.datetime().defaultRaw("'-infinity'"),
    heartbeat_at: p.datetime().defaultRaw('now()'),
    backlog: p.bigint('number').default(0),
    oldest_at: p.datetime().nullable(),
    stream_oldest_at: p.datetime().nullable(),
  },
});
