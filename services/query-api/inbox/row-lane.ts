import type { Database } from '../../../shared/database/database.js';
import { Lane } from './lane.js';
import { prepared, type Scope, unseen, visible } from './scope.js';

/** SQL: the rows that were asked for, as `asked`. */
export const ASKED_ROWS = `unnest(${unseen(1, 'text[]')}, ${unseen(2, 'bigint[]')})
  WITH ORDINALITY AS asked (recipient, row_id, position)`;

/**
 * SQL: the row is the one asked for, and the asker's to see. No index can serve IS NOT DISTINCT FROM, which keeps the
 * plan on the primary key however large the inbox is.
 */
export function isAskedRow(scope: Scope): string {
  return `id = asked.row_id AND recipient_kind IS NOT DISTINCT FROM '${scope.kind}'
    AND recipient_id IS NOT DISTINCT FROM asked.recipient AND ${visible(scope)}`;
}

/** Runs SQL that gives one result for each of `ASKED_ROWS`, for all who are waiting to ask about one row. */
export function rowLane<Result extends object>(
  database: Database,
  sql: string,
): (recipientId: string, id: string) => Promise<Result> {
  const statement = prepared(`${sql} ORDER BY position`);
  const lane = new Lane({ statements: 2, batch: 256 }, (rows: [recipientId: string, id: string][]) =>
    database.query<Result>(statement, [rows.map((row) => row[0]), rows.map((row) => row[1])]),
  );
  return (recipientId, id) => lane.ask([recipientId, id]);
}
