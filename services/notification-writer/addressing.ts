import type { Draft } from '../../shared/catalog/render.js';
import type { Prepared } from './attempt.js';
import type { DirectoryView } from './sql/look-up-directory.js';

/** A statement takes no further event once it has this many rows. */
export const ROWS_PER_STATEMENT = 5000;

/** Whom an event reaches, apart from the members of its roles. */
export interface Audience {
  accounts: string[];
  customers: string[];
  /** How many were named but are disabled or deleted. */
  skipped: number;
  emptyRoles: string[];
  /** The most rows that the event can add, members included. */
  size: number;
}

/** An event that is ready to be written. */
export interface Addressed extends Prepared<Draft> {
  audience: Audience;
}

/** The audience of a draft, or the id of a shop that the directory has never heard of. */
export function address(draft: Draft, directory: DirectoryView): Audience | string {
  let named = draft.accounts;
  for (const shop of draft.shops) {
    const accounts = directory.shops.get(shop);
    if (!accounts) return shop;
    named = [...new Set([...named, ...accounts])];
  }
  const accounts = named.filter((id) => !directory.inactive.account.has(id));
  const customers = draft.customers.filter((id) => !directory.inactive.personal_customer.has(id));
  const reached = accounts.length + customers.length;
  return {
    accounts,
    customers,
    skipped: named.length + draft.customers.length - reached,
    emptyRoles: draft.roles.filter((role) => !directory.roleSizes.get(role)),
    size: draft.roles.reduce((size, role) => size + (directory.roleSizes.get(role) ?? 0), reached),
  };
}

/** Divides events into statements of bounded size. Another content of an event id waits for a later statement. */
export function* intoStatements(events: Addressed[]): Generator<Addressed[]> {
  for (let waiting = events; waiting.length > 0; ) {
    const taken = new Map<string, Addressed>();
    const later: Addressed[] = [];
    let rows = 0;
    for (const event of waiting) {
      if (rows >= ROWS_PER_STATEMENT || taken.has(event.message.event_id)) {
        later.push(event);
      } else {
        taken.set(event.message.event_id, event);
        rows += event.audience.size;
      }
    }
    yield [...taken.values()];
    waiting = later;
  }
}
