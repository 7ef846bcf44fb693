import type { RecipientKind } from '../contract/constants.js';
import { InvalidEventError } from '../contract/errors.js';
import { createReader } from './data.js';
import { field } from './field.js';

/** All that the directory knows of one account, customer or shop, as of a version. */
export type Snapshot =
  | { kind: RecipientKind; id: string; version: number; enabled: boolean; deleted: boolean; roles: string[] }
  | { kind: 'shop'; id: string; version: number; primary_account_id: string; salesperson_id: string | null };

const state = { version: field.count(), enabled: field.flag(), deleted: field.flag().optional() };

/** The fields of the events that feed the directory, by type. */
export const DIRECTORY_FIELDS = {
  'directory.account.changed': { account_id: field.id(), ...state, roles: field.roles().optional() },
  'directory.shop.changed': {
    shop_id: field.id(),
    version: state.version,
    primary_account_id: field.id(),
    salesperson_id: field.id().optional(),
  },
  'directory.customer.changed': { customer_id: field.id(), ...state },
};

const readAccount = createReader(DIRECTORY_FIELDS['directory.account.changed']);
const readShop = createReader(DIRECTORY_FIELDS['directory.shop.changed']);
const readCustomer = createReader(DIRECTORY_FIELDS['directory.customer.changed']);

/** Whether events of this type feed the directory rather than notify anybody. */
export function isDirectoryType(type: string): boolean {
  return Object.hasOwn(DIRECTORY_FIELDS, type);
}

/** Reads a directory event, or throws an `InvalidEventError` that names the field at fault. */
export function readSnapshot(type: string, data: Record<string, unknown>): Snapshot {
  switch (type) {
    case 'directory.account.changed': {
      const { account_id: id, version, enabled, deleted = false, roles = [] } = readAccount(data);
      return { kind: 'account', id, version, enabled, deleted, roles };
    }
    case 'directory.customer.changed': {
      const { customer_id: id, version, enabled, deleted = false } = readCustomer(data);
      return { kind: 'personal_customer', id, version, enabled, deleted, roles: [] };
    }
    case 'directory.shop.changed': {
      const { shop_id: id, version, primary_account_id, salesperson_id = null } = readShop(data);
      return { kind: 'shop', id, version, primary_account_id, salesperson_id };
    }
    default:
      throw new InvalidEventError('type is not one of the directory types.');
  }
}
