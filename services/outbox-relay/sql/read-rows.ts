import { type Outbox, ROW_BYTES } from '../../../shared/outbox/outbox.js';
import { arrayParameter } from '../../../shared/postgres/client/array-parameter.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import { isDataError } from '../../../shared/postgres/client/errors.js';

/** The most that is read of one row, in characters. Far above the limit on events, so only dead letters are cut. */
const MAX_DATA_LENGTH = 4 * 1024 * 1024;

/** A SQL_ASCII database stores any bytes, and refuses to send those that are not UTF-8. */
const INVALID_BYTES = '22021';
/** An encoding such as WIN1252 has bytes that stand for no character. */
const UNMAPPED_BYTES = '22P05';

/** An outbox row that is not in the stream. */
export interface Row {
  id: number;
  uid: string;
  event_id: string | null;
  type: string | null;
  data: string | null;
  created_at: number;
  republished: number;
  /** How often the writer has moved past it with no outcome. */
  passed: number;
  bytes: number;
}

/** Where to read, and how much. */
export interface Range {
  /** Rows up to this id are skipped, unless they are directory events, which must not be overtaken. */
  after: number;
  /** Rows that are in the stream already, and not yet marked so. */
  except: number[];
  rows: number;
  /** The row that crosses this bound is the last. */
  bytes: number;
  /** Rows of these types are left out, and so are those after this id. */
  passing?: { types: string[]; upTo: number };
}

/** `left` alone would count the characters of every row. */
const cut = (column: string, length: number): string =>
  `CASE WHEN octet_length(${column}) > ${length} THEN left(${column}, ${length}) ELSE ${column} END`;

function select({ database, table }: Outbox, range: Range, wrap: (text: string) => string): Promise<Row[]> {
  const { passing } = range;
  const isWanted = passing ? 'AND (type = ANY ($5)) IS NOT TRUE AND id <= $6' : '';
  // Statistics say nothing true about a queue. A limit that the planner cannot see makes it walk the index anyway.
  const unpublished = (condition: string): string => `(
    SELECT *, ${ROW_BYTES} AS bytes FROM ${table}
    WHERE ${condition} ${isWanted} AND stream_seq IS NULL AND id <> ALL ($2::bigint[])
    ORDER BY id LIMIT (SELECT $3::int))`;
  return database.query<Row>(
    `SELECT id::float, encode(uuid_send(uid), 'hex') AS uid, ${wrap(cut('event_id', 100_000))} AS event_id,
       ${wrap(cut('type', 1000))} AS type, ${wrap(cut('data', MAX_DATA_LENGTH))} AS data,
       round(date_part('epoch', created_at) * 1000) AS created_at,
       republished, passed, bytes::float
     FROM (
       SELECT *, sum(bytes::float) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - bytes AS bytes_before
       FROM (${unpublished("id <= $1 AND type LIKE 'directory.%'")} UNION ALL ${unpublished('id > $1')}) AS unpublished
     ) AS counted
     WHERE bytes_before < $4 ORDER BY counted.id LIMIT $3`,
    [
      range.after,
      arrayParameter(range.except),
      range.rows,
      range.bytes,
      ...(passing ? [passing.types, passing.upTo] : []),
    ],
  );
}

/** Reads the text as bytes. Those that are not UTF-8 become U+FFFD. */
async function selectBytes(outbox: Outbox, range: Range): Promise<Row[]> {
  const rows = await select(outbox, range, (text) => `convert_to(${text}, 'SQL_ASCII')`);
  for (const row of rows) {
    for (const column of ['event_id', 'type', 'data'] as const) row[column] &&= String(row[column]);
  }
  return rows;
}

/** The types whose events the writer would only put into its waiting room: the bulk ones, and those that are held. */
export async function readBackgroundTypes(database: Queryable): Promise<string[]> {
  const rows = await database.query<{ type: string }>(
    'SELECT unnest(bulk_types) AS type FROM tb_stream_checkpoint UNION ALL SELECT type FROM tb_hold',
  );
  return rows.map(({ type }) => type);
}

/** Reads the next rows, oldest first. A row that PostgreSQL cannot send as text does not block the others. */
export async function readRows(outbox: Outbox, range: Range): Promise<Row[]> {
  try {
    return await select(outbox, range, (text) => text);
  } catch (error) {
    const code = isDataError(error) ? error.code : undefined;
    // The other rows still need converting from the database's encoding, so the one at fault must be read alone.
    if (code === UNMAPPED_BYTES && range.rows > 1)
      return readRows(outbox, { ...range, rows: Math.floor(range.rows / 2) });
    if (code === UNMAPPED_BYTES || code === INVALID_BYTES) return selectBytes(outbox, range);
    throw error;
  }
}
