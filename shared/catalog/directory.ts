import type { RecipientKind } from '../contract/constants.js';
import { isJsonObject } from '../contract/envelope.js';
import { InvalidEventError } from '../contract/errors.js';
import { type Data, withField } from './data.js';
import { field, knownName } from './field.js';
import { LOCALE_RULE, toLocale } from './locale.js';
import { type Snapshot, snapshotType } from './snapshot.js';
import { TIME_ZONE_RULE, toTimeZone } from './time-zone.js';

/** All that the directory knows of one account or customer. An unusable locale or time zone is null. */
export interface RecipientChange {
  kind: 'recipient';
  recipient_kind: RecipientKind;
  id: string;
  version: number;
  enabled: boolean;
  deleted: boolean;
  roles: string[];
  locale: string | null;
  time_zone: string | null;
}

/** All that the directory knows of one shop. A deleted shop has no accounts. */
export interface ShopChange {
  kind: 'shop';
  id: string;
  version: number;
  primary_account_id: string | null;
  salesperson_id: string | null;
  deleted: boolean;
}

/** Whether one account or customer is in one group. */
export interface MemberChange {
  kind: 'member';
  group: string;
  recipient_kind: RecipientKind;
  id: string;
  version: number;
  member: boolean;
}

/** What a directory event says, as of its version. */
export type DirectoryChange = Snapshot<RecipientChange | ShopChange | MemberChange>;

const version = field.count();
const deleted = field.flag().optional();
const taken_at = field.time().optional();
const state = { version, enabled: field.flag(), deleted, taken_at };
const language = {
  locale: knownName(toLocale, LOCALE_RULE).optional(),
  time_zone: knownName(toTimeZone, TIME_ZONE_RULE).optional(),
};

const account = { account_id: field.id(), ...state, roles: field.roles().optional(), ...language };
const customer = { customer_id: field.id(), ...state, ...language };
const shop = {
  shop_id: field.id(),
  version,
  primary_account_id: field.id().optional(),
  salesperson_id: field.id().optional(),
  deleted,
  taken_at,
};
const membership = {
  group: field.group(),
  account_id: field.id().optional(),
  customer_id: field.id().optional(),
  version,
  member: field.flag(),
  taken_at,
};

function toRecipient(
  recipient_kind: RecipientKind,
  id: string,
  data: Data<typeof state & typeof language>,
  roles: string[] = [],
): RecipientChange {
  const { version, enabled = false, deleted = false, locale = null, time_zone = null } = data;
  return { kind: 'recipient', recipient_kind, id, version, enabled, deleted, roles, locale, time_zone };
}

function toShop({ shop_id: id, version, deleted = false, ...data }: Data<typeof shop>): ShopChange {
  const { primary_account_id = null, salesperson_id = null } = deleted ? {} : data;
  return { kind: 'shop', id, version, primary_account_id, salesperson_id, deleted };
}

function toMember({ group, account_id, customer_id, version, member }: Data<typeof membership>): MemberChange {
  const id = account_id ?? customer_id;
  if (id === undefined || (account_id !== undefined && customer_id !== undefined)) {
    throw new InvalidEventError('data must have either account_id or customer_id, but not both.');
  }
  const recipient_kind = account_id === undefined ? 'personal_customer' : 'account';
  return { kind: 'member', group, recipient_kind, id, version, member };
}

/** The fields of a person that count as absent if their value is unusable. */
export const PREFERENCES = Object.keys(language);

const person = { removedBy: { enabled: false, deleted: true }, preferences: PREFERENCES };

/** The events that feed the directory, by type. */
export const DIRECTORY_TYPES = {
  'directory.account.changed': snapshotType({
    ...person,
    fields: account,
    identifiedBy: ['account_id'],
    toChange: (data) => toRecipient('account', data.account_id, data, data.roles),
  }),
  'directory.shop.changed': snapshotType({
    fields: shop,
    identifiedBy: ['shop_id'],
    removedBy: { deleted: true },
    toChange: toShop,
  }),
  'directory.customer.changed': snapshotType({
    ...person,
    fields: customer,
    identifiedBy: ['customer_id'],
    toChange: (data) => toRecipient('personal_customer', data.customer_id, data),
  }),
  'directory.member.changed': snapshotType({
    fields: membership,
    identifiedBy: ['group', 'account_id', 'customer_id'],
    removedBy: { member: false },
    toChange: toMember,
    rules: () => ({ oneOf: [withField(membership, 'account_id'), withField(membership, 'customer_id')] }),
  }),
};

/** The type of the event in which `belfry directory sync` sends many records. One event for each would take minutes. */
export const SYNC_TYPE = 'directory.synced';

/** What the records of one such event say. */
export interface Sync {
  kind: 'sync';
  changes: DirectoryChange[];
}

/** Reads `{type, records}`, where each record is the data of an event of that type. */
export function readSync({ type, records }: Record<string, unknown>): Sync {
  const known = Object.entries(DIRECTORY_TYPES).find(([name]) => name === type)?.[1];
  if (!known || !Array.isArray(records) || records.length === 0 || !records.every(isJsonObject)) {
    throw new InvalidEventError('data must have the type of a directory event, and records of that type.');
  }
  return { kind: 'sync', changes: records.map((record) => known.read(record)) };
}
