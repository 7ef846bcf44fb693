import { ERASED_VERSION } from '../../../shared/contract/constants.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { ErasureEvent } from '../attempt.js';
import { type Finished, IS_UNFINISHED, outcomeFields, recordDelivered, WAS_RECORDED } from './outcome.js';
import { awaitEarlierWrites } from './withdraw.js';

const ERASURES = `
  SELECT *, to_timestamp(published_ms / 1000) AS published_at FROM json_to_recordset($1) AS erasure (
    n int, event_id text, digest uuid, type text, attempts int, published_ms float, published_seq bigint,
    person_kind text COLLATE "C", person_id text COLLATE "C"
  )`;

// The marker is a snapshot that says "deleted", with a version that no event can replace.
const WRITE_MARKERS = `
  INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
  SELECT DISTINCT person_kind, person_id, ${ERASED_VERSION}, false, true, '{}'::text[] FROM (${ERASURES}) AS event
  -- An erasure applies once, so reading it again does not undo "belfry directory forget".
  WHERE ${IS_UNFINISHED}
  ON CONFLICT (kind, id) DO UPDATE
    SET version = excluded.version, enabled = false, deleted = true, roles = '{}', locale = NULL, time_zone = NULL,
      unusable = NULL, published_at = NULL, published_seq = NULL, updated_at = now()`;

// Sub-selects and arrays keep each of these an index look-up, however many rows the planner expects a person to have.
const DELETE_ROWS = `
  WITH erasure AS MATERIALIZED (${ERASURES}), recorded AS (${recordDelivered('erasure')}),
  fresh AS MATERIALIZED (
    SELECT *,
      ARRAY(SELECT id FROM tb_notification WHERE (recipient_kind, recipient_id) = (person_kind, person_id)) AS row_ids,
      ARRAY(SELECT group_key FROM tb_directory_member WHERE (kind, id) = (person_kind, person_id)) AS group_keys
    FROM erasure WHERE ${WAS_RECORDED}
  ), notifications AS (
    DELETE FROM tb_notification WHERE id = ANY (ARRAY(SELECT unnest(row_ids) FROM fresh))
  ), preferences AS (
    DELETE FROM tb_preference USING fresh WHERE (recipient_kind, recipient_id) = (person_kind, person_id)
  ), skipped AS (
    DELETE FROM tb_skipped_recipient USING fresh WHERE (recipient_kind, recipient_id) = (person_kind, person_id)
  ), memberships AS (
    DELETE FROM tb_directory_member USING fresh WHERE (kind, id) = (person_kind, person_id)
  ), shops AS (
    -- The shops stay. A trigger takes erased accounts out of any shop that is written.
    UPDATE tb_directory_shop SET updated_at = now() WHERE id = ANY (ARRAY(
      SELECT substr(key, length('shop:') + 1) FROM fresh, unnest(group_keys) AS key WHERE starts_with(key, 'shop:')))
  ), audited AS (
    INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
    SELECT 'person.erased', event_id, type, 'notification-writer',
      jsonb_build_object('kind', person_kind, 'id', person_id, 'notifications', cardinality(row_ids))
    FROM fresh
  )
  SELECT coalesce(json_agg(n), '[]') AS delivered, '[]'::json AS no_recipient FROM fresh`;

/**
 * Erases people. The marker stops all that would be stored about them from then on, and the last statement deletes what
 * was stored before. Only that one gives the erasure its outcome, so a writer that dies in between starts over.
 */
export async function erase(database: Queryable, events: ErasureEvent[]): Promise<Finished> {
  const rows = events.map(({ attempt, erasure }, n) => ({
    ...outcomeFields(attempt, n),
    person_kind: erasure.recipient_kind,
    person_id: erasure.id,
  }));
  const values = [JSON.stringify(rows)];
  await database.query(WRITE_MARKERS, values);
  await awaitEarlierWrites(database);
  const [finished] = await database.query<Finished>({ text: DELETE_ROWS, fixedPlan: true }, values);
  return finished as Finished;
}
