import { type Category, CUSTOMER_CATEGORIES, LIMITS } from '../contract/constants.js';
import { isJsonObject } from '../contract/envelope.js';
import { isZeroId, toRecipientId } from '../contract/ids.js';
import type { Recipients } from './entry.js';
import { entryFault } from './entry-fault.js';

/** Whom an event names, each once, before the directory is asked. */
export type Audience = Record<keyof Recipients, string[]>;

function readNames(key: keyof Recipients, names: unknown): string[] {
  if (names === undefined || names === null) return [];
  if (!Array.isArray(names)) throw entryFault(`gave recipients.${key} that is not an array`);
  const ids: string[] = [];
  for (const name of names) {
    const id = toRecipientId(name);
    if (id !== undefined) ids.push(id);
    else if (!isZeroId(name)) throw entryFault(`gave recipients.${key} with an invalid id`);
  }
  return ids.length > 1 ? [...new Set(ids)] : ids;
}

/** Checks what an entry's `recipients` returned. */
export function readAudience(recipients: Recipients, category: Category): Audience {
  if (!isJsonObject(recipients)) throw entryFault('must return an object from recipients()');
  const audience: Audience = { accounts: [], customers: [], roles: [], shops: [] };
  for (const key in recipients) {
    if (key !== 'accounts' && key !== 'customers' && key !== 'roles' && key !== 'shops') {
      throw entryFault('gave recipients other than accounts, roles, shops and customers');
    }
    audience[key] = readNames(key, recipients[key]);
  }
  const ids = audience.accounts.length + audience.customers.length + audience.shops.length;
  if (ids + audience.roles.length === 0) throw entryFault('named no recipient');
  if (Math.max(ids, audience.roles.length) > LIMITS.namedIds) {
    throw entryFault(`named more than ${LIMITS.namedIds} recipients; use a role for so many`);
  }
  if (audience.customers.length > 0 && !CUSTOMER_CATEGORIES.some((shown) => shown === category)) {
    throw entryFault(`named customers, who never see the ${category} category`);
  }
  return audience;
}
