import { hash } from 'node:crypto';
import pg from 'pg';
import type { Database } from '../postgres/client/database.js';
import { isCancelled } from '../postgres/client/errors.js';

/** What a message's subject, header and framing take in the stream; rounded up. */
export const ROW_OVERHEAD_BYTES = 256;

/** The bytes that an outbox row takes in the stream, as SQL. */
export const ROW_BYTES = `(${ROW_OVERHEAD_BYTES}::bigint + coalesce(octet_length(event_id), 0)
  + 2::bigint * coalesce(octet_length(type), 0) + coalesce(octet_length(data), 0))`;

/** Which database a connection leads to. */
export interface DatabaseAddress {
  /** One run of one server. It differs after a restart, and on a replica or a physical clone. */
  server: string;
  databaseName: string;
}

/** One `tb_outbox_event`. */
export interface Outbox extends DatabaseAddress {
  database: Database;
  schema: string;
  /** The table's qualified name, as SQL. */
  table: string;
  /** 16 hex digits, the same for every replica of its relay. */
  id: string;
  /** The UUID in its `tb_outbox_identity`. */
  identity: string | null;
  /** Its database and schema, for people. */
  name: string;
}

/** How many rows an outbox holds. The marked ones are in the stream, waiting for their outcome. */
export interface Backlog {
  rows: number;
  oldest_at: string | null;
  marked_rows: number;
  marked_bytes: number;
}

/** An outbox may hold tens of millions of rows after a long outage, and must still be relayed. */
const COUNT_DEADLINE_MS = 120_000;

const ADDRESS = `system_identifier || '@' || extract(epoch FROM pg_postmaster_start_time()) AS server,
  current_database() AS "databaseName"`;

/** The qualified name of a schema's outbox, as SQL. */
export function outboxTable(schema: string): string {
  return `${pg.escapeIdentifier(schema)}.tb_outbox_event`;
}

/** Asks a database where it is. */
export async function readDatabaseAddress(database: Database): Promise<DatabaseAddress> {
  const [address] = await database.query<DatabaseAddress>(`SELECT ${ADDRESS} FROM pg_control_system()`);
  return address as DatabaseAddress;
}

/** Identifies the outbox in a schema that `OUTBOX_SCHEMA` has validated. */
export async function openOutbox(database: Database, schema: string): Promise<Outbox> {
  type Found = DatabaseAddress & { system: string; identity: string | null };
  const [found] = await database.query<Found>(
    `SELECT ${ADDRESS}, system_identifier::text AS system,
       (SELECT min(id::text) FROM "${schema}".tb_outbox_identity) AS identity
     FROM pg_control_system()`,
  );
  const { server, databaseName, system, identity } = found as Found;
  const name = `${databaseName}.${schema}`;
  // The name and the system count too, so that a dump which is restored elsewhere is another outbox.
  const id = hash('sha256', name + system + (identity ?? '')).slice(0, 16);
  return { database, server, databaseName, schema, table: outboxTable(schema), id, identity, name };
}

/** Counts the outbox's rows. */
export async function measureBacklog({ database, table }: Outbox): Promise<Backlog> {
  // The order invites an index scan, which skips the empty pages that an earlier backlog left behind.
  const statement = `
    SELECT count(*)::float AS rows, min(created_at) AS oldest_at, count(stream_seq)::float AS marked_rows,
      coalesce(sum(bytes) FILTER (WHERE stream_seq IS NOT NULL), 0)::float AS marked_bytes
    FROM (SELECT created_at, stream_seq, ${ROW_BYTES} AS bytes FROM ${table} ORDER BY id) AS outbox`;
  const [backlog] = await database.query<Backlog>(statement).catch((error) => {
    // Only a server that is there and ran out of time gets more. A silent connection would stop the relay for as long.
    if (!isCancelled(error)) throw error;
    return database.query<Backlog>(statement, [], { deadlineMs: COUNT_DEADLINE_MS });
  });
  return backlog as Backlog;
}
