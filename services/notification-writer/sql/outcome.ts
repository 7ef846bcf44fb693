import { arrayParameter } from '../../../shared/postgres/client/array-parameter.js';
import { prepared, type Queryable } from '../../../shared/postgres/client/database.js';
import type { Outcome } from '../../../shared/postgres/entities/index.js';
import type { Attempt } from '../attempt.js';

/** By outcome: the indexes, in the batch, of the events that a statement gave it to. The others had one already. */
export type Finished = Partial<Record<Outcome, number[] | null>>;

/** The one row of such a statement. */
export const finishedIn = ([row]: Finished[]): Finished => row as Finished;

/** What every statement is told of an event. `n` is its index in the batch. */
export function outcomeFields({ message, published, number }: Attempt, n: number): Record<string, unknown> {
  return {
    n,
    event_id: message.event_id,
    digest: message.digest,
    type: message.type,
    attempts: number,
    published_ms: published.at,
    published_seq: published.seq,
  };
}

/** SQL: the assignments that give an unfinished event, `known`, its outcome. One that has parts left waits on. */
export const FINISH_RETRY = `
  outcome = excluded.outcome, crashes = 0, recorded_at = now(),
  attempts = CASE excluded.outcome WHEN 'waiting' THEN known.attempts ELSE greatest(known.attempts + 1, excluded.attempts) END,
  due_at = CASE excluded.outcome WHEN 'waiting' THEN known.due_at END,
  reason = excluded.reason, subject = excluded.subject, payload = excluded.payload`;

/** SQL: the event is among the rows of `recorded`. `IS TRUE` makes it a hash look-up, whatever the planner expects. */
export const WAS_RECORDED = '((event_id, digest) IN (SELECT event_id COLLATE "default", digest FROM recorded)) IS TRUE';

/** SQL: records some events as delivered, and returns those that were unfinished. */
export function recordDelivered(events: string): string {
  return `
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, published_at, published_seq)
    SELECT event_id, digest, type, 'delivered', attempts, published_at, published_seq FROM ${events}
    ORDER BY event_id COLLATE "C", digest
    ON CONFLICT (event_id, digest) DO UPDATE SET ${FINISH_RETRY} WHERE known.outcome = 'retrying'
    RETURNING event_id, digest`;
}

// OFFSET 0 keeps it one index probe an event.
const FIND_WITHOUT_OUTCOME = `
  SELECT min(index)::int - 1 AS index
  FROM unnest($1::text[], $2::uuid[]) WITH ORDINALITY AS message (event_id, digest, index)
  WHERE NOT EXISTS (
    SELECT FROM tb_event_outcome WHERE event_id = message.event_id COLLATE "C" AND digest = message.digest
      -- A suspect is stored as a retry, but keeps its place in the stream until a writer has died in its entry.
      AND (outcome, attempts, crashes) <> ('retrying', 0, 1) OFFSET 0)
  GROUP BY event_id, digest ORDER BY 1`;

/** The first attempt at each event that has no outcome, not even a retry. */
export async function withoutOutcome<Each extends Attempt>(database: Queryable, attempts: Each[]): Promise<Each[]> {
  if (attempts.length === 0) return [];
  const values = [attempts.map(({ message }) => message.event_id), attempts.map(({ message }) => message.digest)];
  const found = await database.query<{ index: number }>(FIND_WITHOUT_OUTCOME, values);
  return found.map(({ index }) => attempts[index] as Each);
}

const SCREEN = prepared(
  `SELECT ARRAY(SELECT type FROM tb_hold) AS held_types, ARRAY(
     SELECT encode(uuid_send(digest), 'hex') || event_id FROM tb_event_outcome
     WHERE outcome IN ('dead_letter', 'discarded') AND event_id = ANY ($1::text[])) AS dead_keys`,
  { fixedPlan: true },
);

/**
 * Leaves out the events that have failed for good already, since even rendering one again could kill the writer. The
 * types that an operator holds come in the same round trip.
 */
export async function screen(
  database: Queryable,
  attempts: Attempt[],
): Promise<{ alive: Attempt[]; heldTypes: string[] }> {
  if (attempts.length === 0) return { alive: [], heldTypes: [] };
  const ids = arrayParameter(attempts.map(({ message }) => message.event_id));
  const [found] = await database.query<{ held_types: string[]; dead_keys: string[] }>(SCREEN, [ids]);
  const dead = new Set(found?.dead_keys);
  const isAlive = ({ message }: Attempt): boolean => !dead.has(message.digest + message.event_id);
  return { alive: dead.size === 0 ? attempts : attempts.filter(isAlive), heldTypes: found?.held_types ?? [] };
}
