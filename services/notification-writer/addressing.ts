import type { Draft } from '../../shared/catalog/render.js';
import type { Prepared } from './attempt.js';
import type { DirectoryView } from './sql/look-up-directory.js';

/** A statement takes no further event once it has this many rows. */
export const ROWS_PER_STATEMENT = 2500;

/** Whom an event reaches, apart from the members of its roles. */
export interface Reach {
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
  audience: Reach;
}

const without = (ids: string[], inactive: Set<string>): string[] =>
  inactive.size > 0 ? ids.filter((id) => !inactive.has(id)) : ids;

/** The audience of a draft, or the id of a shop that the directory has never heard of. */
export function address(draft: Draft, directory: DirectoryView): Reach | string {
  let named = draft.accounts;
  for (const shop of draft.shops) {
    const accounts = directory.shops.get(shop);
    if (!accounts) return shop;
    named = [...new Set([...named, ...accounts])];
  }
  const accounts = without(named, directory.inactive.account);
  const customers = without(draft.customers, directory.inactive.personal_customer);
  const reached = accounts.length + customers.length;
  return {
    accounts,
    customers,
    skipped: named.length + draft.customers.length - reached,
    emptyRoles: draft.roles.filter((role) => !directory.roleSizes.get(role)),
    size: draft.roles.reduce((size, role) => size + (directory.roleSizes.get(role) ?? 0), reached),
  };
}

/** Divides events into waves in which no event id occurs twice: another content of an id waits for the next wave. */
export function intoWaves(events: Addressed[]): Addressed[][] {
  const waves: Addressed[][] = [];
  const occurrences = new Map<string, number>();
  for (const event of events) {
    const wave = occurrences.get(event.message.event_id) ?? 0;
    occurrences.set(event.message.event_id, wave + 1);
    if (wave === waves.length) waves.push([]);
    waves[wave]?.push(event);
  }
  return waves;
}

/** Divides a wave into statements of bounded size. An event is never divided. */
export function* intoStatements(wave: Addressed[]): Generator<Addressed[]> {
  let start = 0;
  let rows = 0;
  for (const [index, event] of wave.entries()) {
    rows += event.audience.size;
    if (rows < ROWS_PER_STATEMENT && index < wave.length - 1) continue;
    yield wave.slice(start, index + 1);
    start = index + 1;
    rows = 0;
  }
}
