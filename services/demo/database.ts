import { type BelfryEvent, publishAll } from 'belfry/producer';
import type pg from 'pg';
import { PEOPLE, SHOP_ID } from './cast.js';

// The service's own tables. Belfry never reads them: it asks, in access.ts.
const SCHEMA = `
  CREATE SCHEMA demo;
  CREATE SEQUENCE demo.record_id START 2001;
  CREATE TABLE demo.record (
    type text,
    id text DEFAULT nextval('demo.record_id'),
    amount_fen integer CHECK (amount_fen >= 0),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (type, id)
  );
  CREATE TABLE demo.permission (
    person text,
    type text,
    id text,
    granted boolean NOT NULL DEFAULT true,
    PRIMARY KEY (person, type, id)
  );
  INSERT INTO demo.record (type, id, amount_fen) VALUES
    ('shop_funds_overview', '${SHOP_ID}', 1250), ('expiring_asset_list', '${SHOP_ID}', NULL), ('refund_detail', '1001', 1250);
  INSERT INTO demo.permission (person, type, id) SELECT 'owner', type, id FROM demo.record`;

/** Runs `work` in one transaction: everything in it commits, events included, or nothing does. */
export async function inTransaction(pool: pg.Pool, work: (tx: pg.PoolClient) => Promise<void>): Promise<void> {
  const tx = await pool.connect();
  // A lost connection already fails the query in progress; unheard, it would also end the process.
  const ignore = (): void => undefined;
  tx.on('error', ignore);
  try {
    await tx.query('BEGIN');
    await work(tx);
    await tx.query('COMMIT');
  } catch (error) {
    await tx.query('ROLLBACK');
    throw error;
  } finally {
    tx.off('error', ignore).release();
  }
}

/** Tells Belfry who is in which role and shop. A real service publishes one such snapshot with each change. */
function directory(): BelfryEvent[] {
  const version = 1;
  const people = Object.entries(PEOPLE).map(([name, { family, id, roles }]): BelfryEvent => {
    const event_id = `demo-directory-${name}-${version}`;
    return family === 'admin'
      ? { event_id, type: 'directory.account.changed', data: { account_id: id, version, enabled: true, roles } }
      : { event_id, type: 'directory.customer.changed', data: { customer_id: id, version, enabled: true } };
  });
  const shop = { shop_id: SHOP_ID, version, primary_account_id: PEOPLE.owner.id };
  return [...people, { event_id: `demo-directory-shop-${version}`, type: 'directory.shop.changed', data: shop }];
}

/** Creates the service's tables and its people, the first time it runs on a database. */
export function prepare(pool: pg.Pool): Promise<void> {
  return inTransaction(pool, async (tx) => {
    const { rowCount } = await tx.query(`SELECT FROM pg_namespace WHERE nspname = 'demo'`);
    if (rowCount) return;
    await tx.query(SCHEMA);
    await publishAll(tx, directory());
  });
}
