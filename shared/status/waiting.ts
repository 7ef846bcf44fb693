import type { Database } from '../postgres/client/database.js';
import { QUEUES } from '../postgres/queues.js';
import { pause } from '../runtime/time.js';

/** Each scrape counts these, so a type's count stops here. Reminders wait in their millions on any day; the others do not. */
export const COUNT_LIMITS = { scheduled: 10_000, due: 100_000 };

/** A large bulk is rightly old. So a queue of this age is watched for a moment, to see whether it moves. */
const OLD_SECONDS = 120;
const WATCH_MS = 3000;
const LOOK_MS = 100;

/** The events that wait on purpose. */
export interface WaitingStatus {
  /** Reminders whose time has not come. */
  scheduled: number;
  /** Events that are due, and whose type is held. */
  held: number;
  /** Events that are due, and wait for their turn in the background. */
  queued: number;
  /** For how long the oldest queued event has been due. */
  queued_age_seconds: number;
  /** Whether the queued events are old, and do not move. */
  stuck: boolean;
}

/** A type that an operator holds. */
export interface HoldStatus {
  type: string;
  actor: string;
  held_at: string;
  events: number;
}

/** What waits, and which types are held. */
export interface WaitingRoom {
  waiting: WaitingStatus;
  holds: HoldStatus[];
}

/** The first event in one type's queue. */
interface Head {
  age_seconds: number;
  /** It changes when the event, or a part of it, has been written. */
  position: string;
}

const OF_TYPE = "FROM tb_event_outcome WHERE outcome = 'waiting' AND type = queue.type";

const countUpTo = (limit: number, condition: string): string =>
  `(SELECT count(*)::int FROM (SELECT ${OF_TYPE} AND ${condition} ORDER BY due_at LIMIT ${limit}) AS found)`;

const COUNT_BY_TYPE = `
  WITH RECURSIVE ${QUEUES}
  SELECT type, actor, held_at, ${countUpTo(COUNT_LIMITS.scheduled, 'due_at > now()')} AS scheduled,
    ${countUpTo(COUNT_LIMITS.due, 'due_at <= now()')} AS due
  FROM (SELECT type FROM queue UNION SELECT type FROM tb_hold) AS queue LEFT JOIN tb_hold USING (type)
  ORDER BY type`;

/** The first queued event of each type. */
export const FIND_HEADS = `
  WITH RECURSIVE ${QUEUES}
  SELECT round(extract(epoch FROM now() - head.due_at), 1)::float AS age_seconds,
    concat_ws(' ', type, head.due_at, published_seq, recipients) AS position
  FROM queue, LATERAL (
    SELECT due_at, published_seq, recipients ${OF_TYPE} AND due_at <= now() ORDER BY due_at, published_seq LIMIT 1
  ) AS head
  WHERE type NOT IN (SELECT type FROM tb_hold)`;

const readHeads = (database: Database): Promise<Head[]> => database.query<Head>({ text: FIND_HEADS, fixedPlan: true });

async function standStill(database: Database, heads: Head[]): Promise<boolean> {
  for (const end = performance.now() + WATCH_MS; performance.now() < end; ) {
    await pause(LOOK_MS);
    const positions = new Set((await readHeads(database)).map((head) => head.position));
    if (heads.some((head) => !positions.has(head.position))) return false;
  }
  return true;
}

/** Reads what waits. It takes a few seconds only when the queue is stuck. */
export async function readWaitingRoom(database: Database): Promise<WaitingRoom> {
  type Counted = { type: string; actor: string | null; held_at: string; scheduled: number; due: number };
  const types = await database.query<Counted>({ text: COUNT_BY_TYPE, fixedPlan: true });
  const waiting = { scheduled: 0, held: 0, queued: 0 };
  const holds: HoldStatus[] = [];
  for (const { type, actor, held_at, scheduled, due } of types) {
    waiting.scheduled += scheduled;
    waiting[actor === null ? 'queued' : 'held'] += due;
    if (actor !== null) holds.push({ type, actor, held_at: new Date(held_at).toISOString(), events: due });
  }
  const heads = waiting.queued > 0 ? await readHeads(database) : [];
  const queued_age_seconds = Math.max(0, ...heads.map((head) => head.age_seconds));
  const stuck = queued_age_seconds > OLD_SECONDS && (await standStill(database, heads));
  return { waiting: { ...waiting, queued_age_seconds, stuck }, holds };
}
