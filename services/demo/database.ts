import type pg from 'pg';
import { SAMPLE_REFUND_ID, SHOP_ID } from './cast.js';

/** Creates the service's own tables and first records, where they are missing. Belfry never reads them. */
export const SCHEMA = `
  CREATE SCHEMA IF NOT EXISTS demo;
  CREATE SEQUENCE IF NOT EXISTS demo.record_id START 2001;
  CREATE TABLE IF NOT EXISTS demo.record (
    type text,
    id text DEFAULT nextval('demo.record_id'),
    amount_fen integer CHECK (amount_fen >= 0),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (type, id)
  );
  CREATE TABLE IF NOT EXISTS demo.permission (
    person text,
    type text,
    id text,
    granted boolean NOT NULL DEFAULT true,
    PRIMARY KEY (person, type, id)
  );
  CREATE TABLE IF NOT EXISTS demo.person (name text PRIMARY KEY, locale text NOT NULL, version integer NOT NULL);
  CREATE TABLE IF NOT EXISTS demo.sample AS SELECT '' AS language, 0 AS edition;
  WITH added AS (
    INSERT INTO demo.record (type, id, amount_fen) VALUES
      ('shop_funds_overview', '${SHOP_ID}', 1250), ('expiring_asset_list', '${SHOP_ID}', NULL),
      ('refund_detail', '${SAMPLE_REFUND_ID}', 1250)
    ON CONFLICT DO NOTHING RETURNING type, id
  )
  INSERT INTO demo.permission (person, type, id) SELECT 'owner', type, id FROM added`;

/** Runs `work` in one transaction: everything in it commits, events included, or nothing does. */
export async function inTransaction<Result>(
  pool: pg.Pool,
  work: (tx: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const tx = await pool.connect();
  try {
    await tx.query('BEGIN');
    const result = await work(tx);
    await tx.query('COMMIT');
    return result;
  } catch (error) {
    await tx.query('ROLLBACK');
    throw error;
  } finally {
    tx.release();
  }
}
