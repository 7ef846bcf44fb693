import type { Database } from './database.js';
import { measureBacklog, type Outbox } from './outbox.js';

/** A relay that has not been heard from for this long is reported as silent. */
export const RELAY_SILENT_SECONDS = 10;

/** One outbox. Once its relay is silent, the figures of an outbox that cannot be reached from here are its last. */
export interface OutboxStatus {
  id: string;
  name: string;
  backlog: number;
  oldest_age_seconds: number;
  relay: 'alive' | 'silent';
  /** Null if no relay has ever run. */
  heartbeat_age_seconds: number | null;
}

/** What PostgreSQL knows of the pipeline's health. */
export interface DatabaseStatus {
  outboxes: OutboxStatus[];
  retrying: number;
  dead_letters: number;
  janitor: { started_at: string; finished_at: string; deleted: Record<string, number> } | null;
}

// The outbox at hand ($1 to $4) was just measured. It is left out if it is empty and has never had a relay.
const STATUS = `
  WITH outbox AS (
    SELECT outbox_id AS id, coalesce(relay.name, fresh.name) AS name, coalesce(fresh.backlog, relay.backlog) AS backlog,
      CASE WHEN fresh.backlog IS NULL THEN relay.oldest_at ELSE fresh.oldest_at END AS oldest_at,
      round(extract(epoch FROM now() - heartbeat_at), 1) AS heartbeat_age
    FROM tb_outbox_relay AS relay
    FULL JOIN (VALUES ($1::text COLLATE "C", $2::text, $3::bigint, $4::timestamptz)) AS fresh (outbox_id, name, backlog, oldest_at)
      USING (outbox_id)
    WHERE heartbeat_at IS NOT NULL OR fresh.backlog > 0
  )
  SELECT
    (SELECT coalesce(json_agg(json_build_object(
        'id', id, 'name', name, 'backlog', backlog,
        'oldest_age_seconds', greatest(round(extract(epoch FROM now() - oldest_at), 1), 0),
        'relay', CASE WHEN heartbeat_age < ${RELAY_SILENT_SECONDS} THEN 'alive' ELSE 'silent' END,
        'heartbeat_age_seconds', heartbeat_age
      ) ORDER BY name, id), '[]') FROM outbox) AS outboxes,
    (SELECT count(*)::float FROM tb_event_outcome WHERE outcome = 'retrying') AS retrying,
    (SELECT count(*)::float FROM tb_event_outcome WHERE outcome = 'dead_letter' AND payload IS NOT NULL) AS dead_letters,
    (SELECT to_json(run) FROM (SELECT started_at, finished_at, deleted FROM tb_janitor_run ORDER BY id DESC LIMIT 1) AS run)
      AS janitor`;

/** Reads every outbox as its relay last reported it, and the given one as it is now. */
export async function readDatabaseStatus(database: Database, outbox: Outbox | undefined): Promise<DatabaseStatus> {
  const backlog = outbox && (await measureBacklog(outbox));
  const values = [outbox?.id, outbox?.name, backlog?.rows, backlog?.oldest_at];
  return (await database.query<DatabaseStatus>(STATUS, values))[0] as DatabaseStatus;
}
