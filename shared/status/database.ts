import type { EntityManager } from '@mikro-orm/postgresql';
import type { Backlog, Outbox } from '../outbox/outbox.js';
import type { Database } from '../postgres/client/database.js';
import {
  DatabaseRewind,
  EventOutcome,
  JanitorRun,
  OutboxRelay,
  ReplayableEvent,
  readCheckpoint,
} from '../postgres/entities/index.js';
import { raw } from '../postgres/orm.js';

/** A relay, or the writers, that have not been heard from for this long are reported as silent. */
const SILENT_SECONDS = 10;

/** Whether a service is running. */
export interface Liveness {
  state: 'alive' | 'silent';
  /** Null if none has ever run. */
  heartbeat_age_seconds: number | null;
}

/** One outbox. Its figures are null when nobody can tell: its relay is silent, and it cannot be reached from here. */
export interface OutboxStatus {
  id: string;
  name: string;
  backlog: number | null;
  oldest_age_seconds: number | null;
  relay: Liveness['state'];
  heartbeat_age_seconds: Liveness['heartbeat_age_seconds'];
}

/** The last time that the database went back in time. */
export interface RewindStatus {
  noticed_at: string;
  /** Events whose outcome it had lost, and that were read again from the stream. */
  lost_events: number;
  /** Events from its own outbox, whose transactions were undone with it. They are not delivered. */
  undone_events: number;
  /** Messages that had to be read again and had left the stream. */
  missing_messages: number;
  /** The stream was created after the time that it went back to, so what is missing cannot be counted. */
  stream_is_newer: boolean;
}

/** What PostgreSQL knows of the pipeline's health. */
export interface DatabaseStatus {
  outboxes: OutboxStatus[];
  writers: Liveness;
  retrying: number;
  dead_letters: number;
  /** Events of the last 24 hours that reached nobody and have not been replayed, by whether a role had no members. */
  no_recipient: { empty_role: number; other: number };
  /** Whether the database has been restarted or replaced, and no writer has compared it with the stream yet. */
  recovering: boolean;
  rewind: RewindStatus | null;
  janitor: { started_at: string; finished_at: string; deleted: Record<string, number> } | null;
}

/** An outbox that could be reached from here, and what it holds now. */
export interface MeasuredOutbox {
  outbox: Outbox;
  backlog: Backlog;
}

/** Seconds from a time to now, to a tenth. */
export function secondsSince(time: Date | string, now: Date): number {
  return Math.max(Math.round((now.getTime() - new Date(time).getTime()) / 100) / 10, 0);
}

function liveness(heartbeatAt: Date | null | undefined, now: Date): Liveness {
  const age = heartbeatAt ? secondsSince(heartbeatAt, now) : null;
  return { state: age !== null && age < SILENT_SECONDS ? 'alive' : 'silent', heartbeat_age_seconds: age };
}

async function readOutboxes(em: EntityManager, now: Date, measured?: MeasuredOutbox): Promise<OutboxStatus[]> {
  const describe = (
    id: string,
    name: string,
    heartbeatAt: Date | null,
    reported?: Pick<Backlog, 'rows' | 'oldest_at'>,
  ): OutboxStatus => {
    const { state, heartbeat_age_seconds } = liveness(heartbeatAt, now);
    const current = state === 'alive' ? reported : undefined;
    const backlog = id === measured?.outbox.id ? measured.backlog : current;
    const oldest_age_seconds = backlog ? secondsSince(backlog.oldest_at ?? now, now) : null;
    return { id, name, backlog: backlog?.rows ?? null, oldest_age_seconds, relay: state, heartbeat_age_seconds };
  };
  const relays = await em.findAll(OutboxRelay, {
    fields: ['name', 'heartbeat_at', 'backlog', 'oldest_at'],
    orderBy: { name: 'asc', outbox_id: 'asc' },
  });
  const outboxes = relays.map(({ outbox_id, name, heartbeat_at, backlog, oldest_at }) =>
    describe(outbox_id, name, heartbeat_at, { rows: backlog, oldest_at: oldest_at?.toISOString() ?? null }),
  );
  // An outbox that has never had a relay is left out while it is empty: `belfry migrate` makes one, used or not.
  if (measured && measured.backlog.rows > 0 && !outboxes.some(({ id }) => id === measured.outbox.id)) {
    outboxes.push(describe(measured.outbox.id, measured.outbox.name, null));
  }
  return outboxes;
}

async function countNoRecipient(em: EntityManager): Promise<DatabaseStatus['no_recipient']> {
  const recent = () => ({
    outcome: 'no_recipient' as const,
    recorded_at: { $gt: raw("now() - interval '24 hours'") },
  });
  const all = await em.count(ReplayableEvent, recent());
  const empty_role =
    all && (await em.count(ReplayableEvent, { ...recent(), [raw('cardinality(empty_roles)')]: { $gt: 0 } }));
  return { empty_role, other: Math.max(all - empty_role, 0) };
}

async function readRewind(em: EntityManager): Promise<DatabaseStatus['rewind']> {
  const [rewind] = await em.findAll(DatabaseRewind, { orderBy: { noticed_at: 'desc' }, limit: 1 });
  if (!rewind) return null;
  const { noticed_at, lost_events, undone_events, missing_messages, stream_is_newer } = rewind;
  return { noticed_at: noticed_at.toISOString(), lost_events, undone_events, missing_messages, stream_is_newer };
}

async function readJanitor(em: EntityManager): Promise<DatabaseStatus['janitor']> {
  const [run] = await em.findAll(JanitorRun, { orderBy: { id: 'desc' }, limit: 1 });
  if (!run) return null;
  return { started_at: run.started_at.toISOString(), finished_at: run.finished_at.toISOString(), deleted: run.deleted };
}

/** Reads every outbox as its relay last reported it, except the measured one, and the rest of the database's state. */
export function readDatabaseStatus(database: Database, measured?: MeasuredOutbox): Promise<DatabaseStatus> {
  return database.read(async (em) => {
    const checkpoint = await readCheckpoint(em);
    // Ages are taken by the database's clock, which wrote the heartbeats.
    const server = await em.execute<{ now: string; incarnation: string }>(
      'SELECT now(), belfry_incarnation() AS incarnation',
      [],
      'get',
    );
    const now = new Date(server.now);
    return {
      outboxes: await readOutboxes(em, now, measured),
      writers: liveness(checkpoint.recorded_at, now),
      retrying: await em.count(EventOutcome, { outcome: 'retrying' }),
      dead_letters: await em.count(ReplayableEvent, { outcome: 'dead_letter' }),
      no_recipient: await countNoRecipient(em),
      recovering: checkpoint.incarnation !== server.incarnation,
      rewind: await readRewind(em),
      janitor: await readJanitor(em),
    };
  });
}
