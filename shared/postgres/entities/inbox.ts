import type { InferEntity } from '@mikro-orm/postgresql';
import type { RecipientKind } from '../../contract/constants.js';
import { defineEntity, p } from '../orm.js';

/** What one recipient is told of one event. */
export const Notification = defineEntity({
  name: 'Notification',
  tableName: 'tb_notification',
  properties: {
    id: p.bigint('string').primary(),
    event_id: p.text(),
    recipient_kind: p.text().$type<RecipientKind>(),
    recipient_id: p.text(),
    category: p.text(),
    type: p.text(),
    severity: p.text(),
    title: p.text(),
    body: p.text(),
    ref_type: p.text().nullable(),
    ref_id: p.text().nullable(),
    ref_key: p.text().nullable(),
    thread: p.bigint('string').nullable(),
    tenant: p.text().nullable(),
    details: p.json().nullable(),
    is_read: p.boolean().default(false),
    read_at: p.datetime().nullable(),
    muted: p.boolean().nullable(),
    archived_at: p.datetime().nullable(),
    unarchived_at: p.datetime().nullable(),
    history: p.string().columnType('belfry_row_state[]').nullable().lazy(),
    resolved_at: p.datetime().nullable(),
    withdrawn_at: p.datetime().nullable(),
    expires_at: p.datetime().nullable(),
    created_at: p.datetime().defaultRaw('now()'),
    created_xid: p.bigint('string').nullable().lazy(),
  },
});
export type Notification = InferEntity<typeof Notification>;

/** The types that a recipient has muted. */
export const Preference = defineEntity({
  name: 'Preference',
  tableName: 'tb_preference',
  properties: {
    recipient_id: p.text().primary(),
    recipient_kind: p.text().$type<RecipientKind>().primary(),
    muted_types: p.array(),
    updated_at: p.datetime().defaultRaw('now()'),
  },
});

/** The selector of a withdrawal or a resolution, with the time of the latest one. */
export const Withdrawal = defineEntity({
  name: 'Withdrawal',
  tableName: 'tb_withdrawal',
  properties: {
    subject: p.text().primary(),
    action: p.text().$type<'withdrawal' | 'resolution'>().default('withdrawal'),
    of_type: p.text().nullable(),
    target_type: p.text().nullable(),
    tenant: p.text().nullable(),
    recipient_kind: p.text().$type<RecipientKind>().nullable(),
    recipient_id: p.text().nullable(),
    published_at: p.datetime(),
    published_seq: p.bigint('string'),
    recorded_at: p.datetime().defaultRaw('now()'),
  },
});
export type Withdrawal = InferEntity<typeof Withdrawal>;
