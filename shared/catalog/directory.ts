import { z } from 'zod';
import type { RecipientKind } from '../contract/constants.js';
import { InvalidEventError } from '../contract/errors.js';
import { createReader, type Data, type Shape } from './data.js';
import { field } from './field.js';
import { toLocale } from './locale.js';
import { isMisspelling, misspelt } from './misspelling.js';
import { toTimeZone } from './time-zone.js';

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
export type DirectoryChange = (RecipientChange | ShopChange | MemberChange) & {
  /** When it was read from its source, if that was before it was published. A change published since then wins. */
  taken_at?: Date;
};

/** A field that never refuses a snapshot: a person must be disabled on time even if their time zone is misspelt. */
function lenient(read: (value: unknown) => string | null): z.ZodOptional<z.ZodType<string | null, string>> {
  return z
    .transform((value: string) => read(value))
    .meta({ type: 'string' })
    .optional();
}

const version = field.count();
const deleted = field.flag().optional();
const taken_at = field.time().optional();
const state = { version, enabled: field.flag(), deleted, taken_at };
const language = { locale: lenient(toLocale), time_zone: lenient(toTimeZone) };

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

/** The fields of the events that feed the directory, by type. */
export const DIRECTORY_FIELDS = {
  'directory.account.changed': account,
  'directory.shop.changed': shop,
  'directory.customer.changed': customer,
  'directory.member.changed': membership,
};

function toRecipient(
  recipient_kind: RecipientKind,
  id: string,
  data: Data<typeof state & typeof language>,
  roles: string[] = [],
): RecipientChange {
  const { version, enabled, deleted = false, locale = null, time_zone = null } = data;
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

type ChangeReader = (data: Record<string, unknown>) => DirectoryChange;

/** A snapshot replaces all that was known, so a misspelt `deleted` or `roles` must not pass for an absent one. */
function changeReader<Fields extends Shape & { taken_at: typeof taken_at }>(
  fields: Fields,
  toChange: (data: Data<Fields>) => DirectoryChange,
): ChangeReader {
  const read = createReader(fields);
  const decisive = Object.keys(fields).filter((name) => !(name in language) && name !== 'taken_at');
  return (data) => {
    const values = read(data);
    const change = toChange(values);
    if (values.taken_at) change.taken_at = values.taken_at;
    for (const key in data) {
      const value = data[key];
      if (key in fields || !value || (Array.isArray(value) && value.length === 0)) continue;
      const name = decisive.find((each) => !(each in data) && isMisspelling(key, each));
      if (name) throw misspelt(key, name);
    }
    return change;
  };
}

/** For each directory type, the function that reads its data or throws an `InvalidEventError`. */
export const DIRECTORY_READERS: Record<keyof typeof DIRECTORY_FIELDS, ChangeReader> = {
  'directory.account.changed': changeReader(account, (data) =>
    toRecipient('account', data.account_id, data, data.roles),
  ),
  'directory.shop.changed': changeReader(shop, toShop),
  'directory.customer.changed': changeReader(customer, (data) =>
    toRecipient('personal_customer', data.customer_id, data),
  ),
  'directory.member.changed': changeReader(membership, toMember),
};
