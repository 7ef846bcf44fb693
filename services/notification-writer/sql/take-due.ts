import type { Message } from '../../../shared/contract/message.js';
import { prepared, type Queryable, type Statement } from '../../../shared/postgres/client/database.js';
import { QUEUES } from '../../../shared/postgres/queues.js';
import { IS_UNFINISHED } from '../../../shared/postgres/record-failures.js';
import { sql } from '../../../shared/postgres/sql.js';

/** The waiting events of one type, or with null the retries of every type. */
export type Queue = string | null;

/** An event whose time has come. */
export interface DueEvent extends Message {
  /** Attempts that ended. */
  attempts: number;
  /** How often a writer may have died of it. */
  crashes: number;
  /** Why the last attempt failed. */
  reason: string;
  published_at: number;
  published_seq: number;
  /** For one that is being written in parts: the rows so far, and the key at which the last part ended. */
  recipients: number;
  written_up_to: string | null;
  is_reminder: boolean;
}

/** Which events of a queue are wanted. */
export interface DueQuery {
  /** Only those that are due by this time too, in milliseconds since the epoch. */
  dueBy: number;
  limit: number;
  /** The ids of the events that are being written. */
  inHand: string[];
}

const withFixedPlan = (text: string): Statement => prepared(text, { fixedPlan: true });

const IS_DUE = 'due_at <= least(now(), to_timestamp($1::float / 1000))';
const isNotHeld = (type: string): string => `NOT EXISTS (SELECT FROM tb_hold WHERE type = ${type})`;

/** One index probe for each type that has waiting events, however many those are. */
const FIND_QUEUES = withFixedPlan(sql`
  WITH RECURSIVE ${QUEUES}
  SELECT type FROM queue WHERE ${IS_DUE} AND ${isNotHeld('queue.type')}
  UNION ALL
  (SELECT NULL FROM tb_event_outcome WHERE outcome = 'retrying' AND ${IS_DUE} ORDER BY due_at LIMIT 1)`);

const readQueue = (isInQueue: string, order: string): Statement =>
  withFixedPlan(sql`
  SELECT event_id, encode(uuid_send(digest), 'hex') AS digest, type, subject, payload, reason, attempts, crashes,
    recipients, written_up_to, is_reminder IS TRUE AS is_reminder,
    -- Release 0.1.0 did not record the time of publishing.
    round(date_part('epoch', coalesce(published_at, recorded_at)) * 1000) AS published_at,
    coalesce(published_seq, 0)::float AS published_seq
  FROM (
    SELECT *, sum(octet_length(payload)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes_so_far FROM (
      SELECT * FROM tb_event_outcome
      WHERE ${isInQueue} AND ${IS_DUE} AND event_id NOT IN (SELECT json_array_elements_text($3))
      ORDER BY ${order} LIMIT $2
    ) AS first
  ) AS due
  WHERE bytes_so_far - octet_length(payload) < 1024 * 1024`);

/** The first due events of a type's queue. */
const READ_WAITING = readQueue(`outcome = 'waiting' AND type = $4 AND ${isNotHeld('$4')}`, 'due_at, published_seq');

/** The first due retries. */
const READ_RETRIES = readQueue("outcome = 'retrying'", 'due_at');

/** The queues that have a due event and are not held. */
export async function findDueQueues(database: Queryable, dueBy: number): Promise<Queue[]> {
  return (await database.query<{ type: Queue }>(FIND_QUEUES, [dueBy])).map(({ type }) => type);
}

const READ_RELAYED = `
  SELECT date_part('epoch', min(coalesce(oldest_at, heartbeat_at))) * 1000 AS relayed_at FROM tb_outbox_relay`;

/** The time up to which every outbox has been emptied, by its relay's last report. */
export async function readRelayedUpTo(database: Queryable): Promise<number> {
  const [row] = await database.query<{ relayed_at: number | null }>(READ_RELAYED);
  return row?.relayed_at ?? Infinity;
}

/** The first due events of a queue, in the order of publishing. They stay in it until they are written. */
export async function readDue(database: Queryable, queue: Queue, query: DueQuery): Promise<DueEvent[]> {
  const values = [query.dueBy, query.limit, JSON.stringify(query.inHand)];
  const events = await (queue === null
    ? database.query<DueEvent>(READ_RETRIES, values)
    : database.query<DueEvent>(READ_WAITING, [...values, queue]));
  return events.sort((one, other) => one.published_at - other.published_at || one.published_seq - other.published_seq);
}

/** Records how often a writer may have died of an event that is stored. */
export async function setCrashes(database: Queryable, { event_id, digest }: Message, crashes: number): Promise<void> {
  await database.query(
    `UPDATE tb_event_outcome AS known SET crashes = $3 WHERE event_id = $1 AND digest = $2 AND ${IS_UNFINISHED}`,
    [event_id, digest, crashes],
  );
}
