import { hash } from 'node:crypto';
import type { Database } from './database.js';

/** What a message's subject, header and framing take in the stream; rounded up. */
export const ROW_OVERHEAD_BYTES = 256;

/** The bytes that an outbox row takes in the stream, as SQL. */
export const ROW_BYTES = `(${ROW_OVERHEAD_BYTES}::bigint + coalesce(octet_length(event_id), 0)
  + 2::bigint * coalesce(octet_length(type), 0) + coalesce(octet_length(data), 0))`;

/** One `tb_outbox_event`. */
export interface Outbox {
  database: Database;
  /** The table's qualified name, as SQL. */
  table: string;
  /** 16 hex digits, the same for every replica of its relay. */
  id: string;
  /** Its database and schema, for people. */
  name: string;
}

/** How many rows an outbox holds. The parked ones are in the stream, waiting for their outcome. */
export interface Backlog {
  rows: number;
  oldest_at: string | null;
  parked_rows: number;
  parked_bytes: number;
}

/** Identifies the outbox in a schema that `OUTBOX_SCHEMA` has validated. */
export async function openOutbox(database: Database, schema: string): Promise<Outbox> {
  // The name and the server count too, so that a copy of a database is another outbox.
  const [identity] = await database.query<{ id: string; name: string }>(
    `SELECT current_database() || '.' || $1 AS name,
       concat(system_identifier, (SELECT min(id::text) FROM "${schema}".tb_outbox_identity)) AS id
     FROM pg_control_system()`,
    [schema],
  );
  const name = identity?.name ?? schema;
  return { database, table: `"${schema}".tb_outbox_event`, id: hash('sha256', name + identity?.id).slice(0, 16), name };
}

/** Counts the outbox's rows. */
export async function measureBacklog({ database, table }: Outbox): Promise<Backlog> {
  // The order invites an index scan, which skips the empty pages that an earlier backlog left behind.
  const [backlog] = await database.query<Backlog>(`
    SELECT count(*)::float AS rows, min(created_at) AS oldest_at, count(stream_seq)::float AS parked_rows,
      coalesce(sum(bytes) FILTER (WHERE stream_seq IS NOT NULL), 0)::float AS parked_bytes
    FROM (SELECT created_at, stream_seq, ${ROW_BYTES} AS bytes FROM ${table} ORDER BY id) AS outbox`);
  return backlog as Backlog;
}
