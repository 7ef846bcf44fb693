import { SCHEMA_NAME_PATTERN } from '../contract/constants.js';
import { UsageError } from '../contract/errors.js';
import type { OutboxRow } from './encode.js';
import { runnerOf, type Transaction } from './transaction.js';

const CHUNK_ROWS = 5000;
const CHUNK_CHARACTERS = 4_000_000;

function* chunksOf(rows: readonly OutboxRow[]): Generator<OutboxRow[]> {
  let chunk: OutboxRow[] = [];
  let characters = 0;
  for (const row of rows) {
    chunk.push(row);
    characters += row.data?.length ?? 0;
    if (chunk.length < CHUNK_ROWS && characters < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = [];
    characters = 0;
  }
  if (chunk.length > 0) yield chunk;
}

/** Inserts rows into the outbox of a schema, in their order, with one statement for each chunk. */
export async function insertRows(tx: Transaction, schema: string, rows: readonly OutboxRow[]): Promise<void> {
  const run = runnerOf(tx);
  if (!SCHEMA_NAME_PATTERN.test(schema)) throw new UsageError('schema must be a name of letters, digits, "_" and "-".');
  const insert = `INSERT INTO "${schema}".tb_outbox_event (event_id, type, data)`;
  for (const chunk of chunksOf(rows)) {
    const columns = [chunk.map((row) => row.event_id), chunk.map((row) => row.type), chunk.map((row) => row.data)];
    // VALUES is planned faster, which matters for the usual single event.
    if (chunk.length === 1) await run(`${insert} VALUES ($1, $2, $3)`, columns.flat());
    else await run(`${insert} SELECT * FROM unnest($1::text[], $2::text[], $3::text[])`, columns);
  }
}
