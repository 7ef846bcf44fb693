import { recordedId } from '../../shared/bus/message.js';
import { UsageError } from '../../shared/contract/errors.js';
import type { Database } from '../../shared/database/database.js';
import { ACTOR } from './actor.js';

/** Which dead letters a command is about: those of an event id, of a type, or with neither, all. */
export type Selection = [eventId: string | null, type: string | null];

/** An event that failed for good. */
export interface DeadLetter {
  event_id: string;
  type: string | null;
  reason: string;
  attempts: number;
  failed_at: string;
  bytes: number;
}

const SELECTED = 'payload IS NOT NULL AND ($1::text IS NULL OR event_id = $1) AND ($2::text IS NULL OR type = $2)';

// What each action does to a stored event, and to which ones.
const CHANGES = {
  replay: {
    set: "outcome = 'retrying', attempts = 0, crashes = 0, due_at = now()",
    // An event that is waiting for a retry gets it at once.
    where:
      "outcome = 'dead_letter' OR $1 IS NOT NULL AND (outcome = 'no_recipient' OR outcome = 'retrying' AND crashes = 0)",
  },
  discard: { set: "outcome = 'discarded', subject = NULL, payload = NULL", where: "outcome = 'dead_letter'" },
};

/** Reads a command's argument and options. One that changes something never means "all" by default. */
export function select(
  eventId: string | undefined,
  options: { type?: string; all?: boolean },
  allByDefault = false,
): Selection {
  const given = [eventId, options.type, options.all].filter((value) => value !== undefined).length;
  if (given > 1 || (given === 0 && !allByDefault)) throw new UsageError('Give one of an event id, --type and --all.');
  return [eventId === undefined ? null : recordedId(eventId), options.type ?? null];
}

/** The selected dead letters, oldest first; with `payload` if it is asked for. */
export function readDeadLetters(
  database: Database,
  selection: Selection,
  options: { limit: number; payload: boolean },
): Promise<(DeadLetter & { payload?: Buffer })[]> {
  return database.query(
    `SELECT event_id, type, reason, attempts, to_json(recorded_at) AS failed_at, octet_length(payload) AS bytes
       ${options.payload ? ', payload' : ''}
     FROM tb_event_outcome WHERE outcome = 'dead_letter' AND ${SELECTED} ORDER BY recorded_at, event_id LIMIT $3`,
    [...selection, options.limit],
  );
}

/** Replays or discards the selected events, audits that in the same transaction, and returns how many there were. */
export async function changeDeadLetters(
  database: Database,
  action: keyof typeof CHANGES,
  selection: Selection,
): Promise<number> {
  const { set, where } = CHANGES[action];
  const [row] = await database.query<{ count: number }>(
    `WITH changed AS (
       UPDATE tb_event_outcome SET ${set} WHERE ${SELECTED} AND (${where}) RETURNING event_id, type, reason
     ), audited AS (
       INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
       SELECT $3, event_id, type, $4, jsonb_build_object('reason', reason) FROM changed
     )
     SELECT count(*)::int FROM changed`,
    [...selection, `operator.${action}`, ACTOR],
  );
  return row?.count ?? 0;
}
