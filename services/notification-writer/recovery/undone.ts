import { isErasureType, WITHDRAWAL_TYPE, WITHDRAWALS_TYPE } from '../../../shared/catalog/selector.js';
import { OPERATOR_EVENT_PREFIX } from '../../../shared/contract/constants.js';
import type { Origin } from '../../../shared/outbox/message-id.js';
import { openOutbox } from '../../../shared/outbox/outbox.js';
import { findRows, type RelayQuestions } from '../../../shared/outbox/surviving-rows.js';
import type { Database, Queryable } from '../../../shared/postgres/client/database.js';
import { isMissingTable } from '../../../shared/postgres/client/errors.js';
import type { StreamAttempt } from '../intake/stream-message.js';
import { withoutOutcome } from '../sql/outcome.js';

/** How far the clock of the server that was replaced may have been ahead of the present one's. */
const CLOCK_SKEW_MS = 5 * 60_000;

const READ_LOCATIONS = `
  SELECT outbox_id, local_schema, date_part('epoch', rewound_at) * 1000 AS rewound_at
  FROM tb_outbox_location WHERE local_schema IS NOT NULL OR rewound_at IS NOT NULL`;

const RECORD_LOCAL_OUTBOX = `
  INSERT INTO tb_outbox_location (outbox_id, local_schema, shares_server) VALUES ($1, $2, true) ON CONFLICT DO NOTHING`;

/** An outbox that goes back in time when Belfry's database does. */
interface Location {
  outbox_id: string;
  /** Set if it is in this database. */
  local_schema: string | null;
  /** For one in another database of this server: its messages up to this time are from before the server changed. */
  rewound_at: number | null;
}

/** Events from such outboxes, by what is known of their rows. */
export interface RowCheck {
  /** The row is there: its transaction survived. */
  present: StreamAttempt[];
  /** The row is not. Either the event has an outcome, or its transaction was undone. */
  absent: StreamAttempt[];
  /** Its relay does not answer. If the row survived, the relay publishes it again. */
  unverified: StreamAttempt[];
}

function ignoreMissingTable(error: unknown): undefined {
  if (!isMissingTable(error)) throw error;
}

/** An erasure or an operator's withdrawal belongs to no business transaction, so nothing undoes it. */
function canBeUndone({ message: { type, event_id } }: StreamAttempt): boolean {
  const withdraws = type === WITHDRAWAL_TYPE || type === WITHDRAWALS_TYPE;
  return !isErasureType(type) && !(withdraws && event_id.startsWith(OPERATOR_EVENT_PREFIX));
}

/**
 * Looks up the outbox rows of the events whose transaction may have been undone. It rests on one rule: a row leaves its
 * outbox only after its outcome is committed, and a server that goes back in time keeps the order of its commits. So an
 * event that is left out is never lost: it has an outcome, or was undone, or is still in its outbox.
 */
export async function checkRows(
  database: Queryable,
  relays: RelayQuestions,
  attempts: StreamAttempt[],
  changedAt: number,
): Promise<RowCheck> {
  const check: RowCheck = { present: [], absent: [], unverified: [] };
  // A row that was written since the database last changed cannot have been undone, so ordinary traffic costs nothing.
  const older = attempts.filter(({ source }) => (source.origin?.createdAt ?? Infinity) < changedAt + CLOCK_SKEW_MS);
  if (older.length === 0) return check;
  for (const { outbox_id, local_schema, rewound_at } of await database.query<Location>(READ_LOCATIONS)) {
    const storedUpTo = local_schema ? Infinity : (rewound_at ?? 0);
    const own = older.filter(({ source }) => source.origin?.outboxId === outbox_id && source.storedAt <= storedUpTo);
    // A relay may be long gone, so it is asked only if the answer matters.
    const inDoubt = local_schema ? own : await withoutOutcome(database, own);
    if (inDoubt.length === 0) continue;
    const origins = own.map(({ source }) => source.origin as Origin);
    const uids = local_schema
      ? await findRows(database, local_schema, origins).catch(ignoreMissingTable)
      : await relays.findRows(outbox_id, origins);
    // An outbox that has been dropped has nothing to say about its events.
    if (local_schema && !uids) continue;
    const found = new Set(uids);
    for (const attempt of own.filter(canBeUndone)) {
      if (!uids) check.unverified.push(attempt);
      else check[found.has(attempt.source.origin?.uid ?? '') ? 'present' : 'absent'].push(attempt);
    }
  }
  return check;
}

/** Notes that the outboxes of this server may have gone back in time, when the stream's last message was this one. Null: they have not. */
export async function markServerChanged(database: Queryable, lastMessageAt: string | null): Promise<void> {
  await database.query('UPDATE tb_outbox_location SET rewound_at = $1 WHERE shares_server', [lastMessageAt]);
}

/** Records the outbox that this database has in the schema, in case it has gone back to before any relay did so. */
export async function recordLocalOutbox(database: Database, schema: string): Promise<void> {
  const outbox = await openOutbox(database, schema).catch(ignoreMissingTable);
  if (outbox) await database.query(RECORD_LOCAL_OUTBOX, [outbox.id, schema]);
}

/** Throws unless the login can look up the rows of every outbox in this database, as it must after a restore. */
export async function checkOutboxGrants(database: Database, schema: string): Promise<void> {
  const locations = await database.query<Location>(READ_LOCATIONS);
  await openOutbox(database, schema).catch(ignoreMissingTable);
  for (const each of new Set([schema, ...locations.flatMap(({ local_schema }) => local_schema ?? [])])) {
    await findRows(database, each, []).catch(ignoreMissingTable);
  }
}
