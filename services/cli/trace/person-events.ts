import type { EntityManager, Loaded } from '@mikro-orm/postgresql';
import { EventOutcome, Notification, SkippedRecipient } from '../../../shared/postgres/entities/index.js';
import { asOnlyRecipient, asRecipient, type Person } from '../person.js';
import { type OutcomeName, readHolds, toVersion } from './outcome.js';
import { findSelected } from './state.js';
import { leadsTo, meantFor, newest, type Target } from './target.js';

// Never the title or the body.
const FIELDS = [
  'event_id',
  'type',
  'ref_type',
  'ref_id',
  'ref_key',
  'tenant',
  'is_read',
  'read_at',
  'muted',
  'withdrawn_at',
  'resolved_at',
  'expires_at',
  'created_at',
] as const;

/** What one event meant for one person. */
export interface PersonEvent {
  event_id: string;
  outcome: 'written' | 'read' | 'muted' | 'resolved' | 'withdrawn' | 'skipped' | OutcomeName;
  type: string | null;
  at: Date;
  /** `TYPE:ID`, if the person has a notification that leads somewhere. */
  target: string | null;
  tenant: string | null;
  read_at: Date | null;
  /** The time of an event that waits on purpose. */
  due_at?: Date | null;
  discarded?: boolean;
  /** Why the event failed, or was cancelled. */
  failure?: string | null;
  /** The notification's time has passed, so it is no longer shown. */
  expired: boolean;
  /** Why the person was skipped. */
  reason: SkippedRecipient['reason'] | null;
}

/** What an event has for a person who has no notification of it. */
const NO_ROW = { target: null, tenant: null, read_at: null, expired: false, reason: null };

type Row = Loaded<Notification, never, (typeof FIELDS)[number]>;

/** A muted notification is written as read. Once its recipient has marked it unread, it is like any other. */
const isMuted = (row: Row): boolean => row.muted === true && row.read_at?.getTime() === row.created_at.getTime();

function outcomeOf(row: Row): PersonEvent['outcome'] {
  if (row.withdrawn_at) return 'withdrawn';
  if (row.resolved_at && row.is_read) return 'resolved';
  if (isMuted(row)) return 'muted';
  return row.is_read ? 'read' : 'written';
}

function fromNotification(row: Row): PersonEvent {
  return {
    event_id: row.event_id,
    outcome: outcomeOf(row),
    type: row.type,
    at: row.created_at,
    target: row.ref_type ? `${row.ref_type}:${row.ref_id ?? row.ref_key ?? ''}` : null,
    tenant: row.tenant ?? null,
    read_at: isMuted(row) ? null : (row.read_at ?? null),
    // A withdrawal also ends `expires_at`.
    expired: !row.withdrawn_at && row.expires_at != null && row.expires_at <= new Date(),
    reason: null,
  };
}

async function readWritten(em: EntityManager, person: Person, limit: number, target?: Target): Promise<PersonEvent[]> {
  const orderBy = { created_at: 'desc', id: 'desc' } as const;
  // The ids first, which the recipient's index alone can give, however large the inbox is.
  const where = { ...asRecipient(person), ...(target && leadsTo(target)) };
  const found = await em.qb(Notification).select('id').where(where).orderBy(orderBy).limit(limit).execute();
  const rows = await em.find(Notification, { id: found.map((row) => row.id) }, { fields: FIELDS, orderBy });
  return rows.map(fromNotification);
}

async function readSkipped(em: EntityManager, person: Person, limit: number, target?: Target): Promise<PersonEvent[]> {
  const query = em
    .qb(SkippedRecipient)
    .where({ ...asRecipient(person), reason: { $ne: 'failed' } })
    .orderBy({ created_at: 'desc' })
    .limit(limit);
  if (target) {
    const written = em.qb(Notification).select('event_id').where(leadsTo(target)).getKnexQuery();
    const unwritten = em.qb(EventOutcome).select('event_id').where(meantFor(target)).getKnexQuery();
    query.andWhere({ event_id: { $in: written.unionAll(unwritten) } });
  }
  const skipped = await query.getResultList();
  const event_id = skipped.map((row) => row.event_id);
  const outcomes = await em.find(EventOutcome, { event_id }, { fields: ['event_id', 'type'] });
  // A replay, or another content of the event, may have reached the person since.
  const reached = await em.find(Notification, { event_id, ...asRecipient(person) }, { fields: ['event_id'] });
  return skipped
    .filter((row) => !reached.some((notification) => notification.event_id === row.event_id))
    .map((row) => ({
      event_id: row.event_id,
      outcome: 'skipped',
      type: outcomes.find((outcome) => outcome.event_id === row.event_id)?.type ?? null,
      at: row.created_at,
      ...NO_ROW,
      reason: row.reason,
    }));
}

/** The events that have failed, or that are for the person alone and wait, or were given up. */
async function readUnwritten(
  em: EntityManager,
  person: Person,
  limit: number,
  target?: Target,
): Promise<PersonEvent[]> {
  const alone = em.qb(EventOutcome).select('event_id').where(asOnlyRecipient(person));
  const failed = em
    .qb(SkippedRecipient)
    .select('event_id')
    .where({ ...asRecipient(person), reason: 'failed' });
  const outcomes = await em
    .qb(EventOutcome)
    // Never the event's bytes.
    .select(['event_id', 'digest', 'type', 'outcome', 'reason', 'due_at', 'recorded_at'])
    .addSelect(['target_type', 'target_id', 'tenant'])
    .where({ outcome: { $nin: ['delivered', 'no_recipient'] } })
    .andWhere({ event_id: { $in: alone.getKnexQuery().unionAll(failed.getKnexQuery()) } })
    .andWhere(target ? meantFor(target) : {})
    .orderBy({ recorded_at: 'desc' })
    .limit(limit)
    .getResultList();
  const holds = await readHolds(em);
  const actionsOn = await findSelected(em, outcomes, person);
  return outcomes.map((row) => {
    const { outcome, type, at, due_at, discarded, reason: failure } = toVersion(row, holds);
    const actions = actionsOn(row);
    const unlessWithdrawn = row.outcome === 'waiting' && actions.includes('resolution') ? 'resolved' : outcome;
    return {
      event_id: row.event_id,
      outcome: actions.includes('withdrawal') ? 'withdrawn' : unlessWithdrawn,
      type,
      at,
      ...NO_ROW,
      target: row.target_type ? `${row.target_type}:${row.target_id ?? ''}` : null,
      tenant: row.tenant ?? null,
      due_at,
      discarded,
      failure,
    };
  });
}

/** A person's newest events, or only those for a target. */
export async function tracePerson(
  em: EntityManager,
  person: Person,
  limit: number,
  target?: Target,
): Promise<PersonEvent[]> {
  const written = await readWritten(em, person, limit, target);
  const skipped = await readSkipped(em, person, limit, target);
  const known = new Set([...written, ...skipped].map((event) => event.event_id));
  const unwritten = (await readUnwritten(em, person, limit, target)).filter((event) => !known.has(event.event_id));
  return newest([...written, ...skipped, ...unwritten], limit);
}
