import { type BelfryEvent, publishAll } from 'belfry/producer';
import type pg from 'pg';
import { type Language, PEOPLE, type Person, SHOP_ID } from './cast.js';

/** All that Belfry needs to know of a person. A service publishes one such snapshot with each change. */
function snapshotOf(name: Person, version: number, locale?: Language): BelfryEvent {
  const { family, id, roles } = PEOPLE[name];
  const event_id = `demo-directory-${name}-${version}`;
  const details = { version, enabled: true, locale };
  return family === 'admin'
    ? { event_id, type: 'directory.account.changed', data: { account_id: id, roles, ...details } }
    : { event_id, type: 'directory.customer.changed', data: { customer_id: id, ...details } };
}

/** The first version of the demo's people and shop. */
export function initialDirectory(): BelfryEvent[] {
  const people = (Object.keys(PEOPLE) as Person[]).map((name) => snapshotOf(name, 1));
  const shop = { shop_id: SHOP_ID, version: 1, primary_account_id: PEOPLE.owner.id };
  return [...people, { event_id: 'demo-directory-shop-1', type: 'directory.shop.changed', data: shop }];
}

/** Sets the locale of all the people, since one visitor plays them all, and tells Belfry of those that changed. */
export async function setLanguage(tx: pg.PoolClient, language: Language): Promise<void> {
  const { rows: changed } = await tx.query<{ name: Person; version: number }>(
    `INSERT INTO demo.person (name, locale, version) SELECT unnest($1::text[]), $2, 2
     ON CONFLICT (name) DO UPDATE SET locale = $2, version = person.version + 1 WHERE person.locale <> $2
     RETURNING name, version`,
    [Object.keys(PEOPLE), language],
  );
  const snapshots = changed.map(({ name, version }) => snapshotOf(name, version, language));
  await publishAll(tx, snapshots);
}
