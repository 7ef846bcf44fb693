import type { Audience } from '../catalog/audience.js';
import type { Draft } from '../catalog/interpret.js';
import type { RecipientKind } from '../contract/constants.js';
import { arrayParameter } from '../postgres/client/array-parameter.js';
import type { Queryable } from '../postgres/client/database.js';
import { type Group, lookUpGroups } from './sql/look-up-groups.js';
import { lookUpPeople, type Person } from './sql/look-up-people.js';

/** What the directory says about all whom some events name. */
export interface Directory {
  /** By key. A role or group that nobody is in is absent, and so is a shop that the directory does not have. */
  groups: Map<string, Group>;
  /** By id. Only those who are inactive, have a language or a time zone, or mute something. */
  people: Record<RecipientKind, Map<string, Person>>;
  /** Those of the events' tenants that have been erased. */
  erasedTenants: string[];
}

/** A larger group is left to PostgreSQL, so that its size costs no memory here. */
const MAX_LISTED_MEMBERS = 100;
/** The most members that are listed for one batch, however many groups its events name. */
const MAX_LISTED_IN_BATCH = 200_000;
/** A shop is always listed, since it is traced like the people whom an event names. */
const SHOP_MEMBERS = 2;

/** Whether an audience has anything but people who are named by id. */
export function namesGroups({ roles, shops, groups, everyone }: Audience): boolean {
  return roles.length + shops.length + groups.length > 0 || everyone !== undefined;
}

/** The keys, as in `belfry_member`, of an audience's roles, shops and groups. */
export function groupKeys({ roles, shops, groups, everyone }: Audience): string[] {
  return [
    ...shops.map((shop) => `shop:${shop}`),
    ...roles.map((role) => `role:${role}`),
    ...groups.map((group) => `group:${group}`),
    ...(everyone ? [`everyone:${everyone}`] : []),
  ];
}

async function readGroups(database: Queryable, drafts: Draft[]): Promise<Directory['groups']> {
  const audiences = drafts.map((draft) => draft.audience).filter(namesGroups);
  if (audiences.length === 0) return new Map();
  const keys = audiences.flatMap(groupKeys);
  const shareOfBatch = Math.floor(MAX_LISTED_IN_BATCH / keys.length);
  return lookUpGroups(database, {
    keys: [...new Set(keys)],
    shops: [...new Set(audiences.flatMap((audience) => audience.shops))],
    listUpTo: Math.max(Math.min(shareOfBatch, MAX_LISTED_MEMBERS), SHOP_MEMBERS),
  });
}

async function readErasedTenants(database: Queryable, drafts: Draft[]): Promise<string[]> {
  const tenants = new Set<string>();
  for (const { tenant } of drafts) if (tenant !== null) tenants.add(tenant);
  if (tenants.size === 0) return [];
  const erased = await database.query<{ tenant: string }>(
    'SELECT tenant FROM unnest($1::text[]) AS asked (tenant) JOIN tb_erased_tenant USING (tenant)',
    [arrayParameter([...tenants])],
  );
  return erased.map(({ tenant }) => tenant);
}

/** Asks the directory about a whole batch: one statement for its people, and one each for any groups and tenants. */
export async function readDirectory(database: Queryable, drafts: Draft[]): Promise<Directory> {
  const groups = await readGroups(database, drafts);
  const ids = new Set<string>();
  for (const { audience } of drafts) {
    for (const id of audience.accounts) ids.add(id);
    for (const id of audience.customers) ids.add(id);
  }
  for (const { members } of groups.values()) for (const { id } of members ?? []) ids.add(id);

  const withPreferences = drafts.some((draft) => draft.canMute);
  const people: Directory['people'] = { account: new Map(), personal_customer: new Map() };
  for (const person of await lookUpPeople(database, [...ids], withPreferences)) {
    people[person.kind].set(person.id, person);
  }
  return { groups, people, erasedTenants: await readErasedTenants(database, drafts) };
}
