import type { Snapshot } from '../../../shared/catalog/directory.js';
import type { Database } from '../../../shared/database/database.js';
import type { Prepared } from '../attempt.js';
import { type Finished, UNLESS_FINISHED, WAS_RECORDED } from './outcome.js';

const APPLY_SNAPSHOTS = `
  WITH snapshot AS MATERIALIZED (
    SELECT * FROM json_to_recordset($1) AS snapshot (
      n int, event_id text, digest uuid, type text, attempts int, kind text, id text, version bigint,
      enabled boolean, deleted boolean, roles text[], primary_account_id text, salesperson_id text
    )
  ), recorded AS (
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts)
    SELECT event_id, digest, type, 'delivered', attempts FROM snapshot ${UNLESS_FINISHED}
  ), fresh AS (
    SELECT * FROM snapshot WHERE ${WAS_RECORDED}
  ), latest AS (
    SELECT DISTINCT ON (kind, id) * FROM fresh ORDER BY kind, id, version DESC, n DESC
  ), recipients AS (
    INSERT INTO tb_directory_recipient AS known (kind, id, version, enabled, deleted, roles)
    SELECT kind, id, version, enabled, deleted, roles FROM latest WHERE kind <> 'shop'
    ON CONFLICT (kind, id) DO UPDATE
      SET version = excluded.version, enabled = excluded.enabled, deleted = excluded.deleted, roles = excluded.roles,
        updated_at = now()
      WHERE excluded.version >= known.version
  ), shops AS (
    INSERT INTO tb_directory_shop AS known (id, version, primary_account_id, salesperson_id)
    SELECT id, version, primary_account_id, salesperson_id FROM latest WHERE kind = 'shop'
    ON CONFLICT (id) DO UPDATE
      SET version = excluded.version, primary_account_id = excluded.primary_account_id,
        salesperson_id = excluded.salesperson_id, updated_at = now()
      WHERE excluded.version >= known.version
  )
  SELECT coalesce(json_agg(n), '[]') AS delivered, '[]'::json AS no_recipient FROM fresh`;

/** Records directory events and applies those that are new: the highest version wins, and then the later. */
export async function applySnapshots(database: Database, batch: Prepared<Snapshot>[]): Promise<Finished> {
  const rows = batch.map(({ message: { event_id, digest, type }, number, content }, n) => ({
    n,
    event_id,
    digest,
    type,
    attempts: number,
    ...content,
  }));
  return (await database.query<Finished>(APPLY_SNAPSHOTS, [JSON.stringify(rows)]))[0] as Finished;
}
