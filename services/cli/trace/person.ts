import type { EntityManager, Loaded } from '@mikro-orm/postgresql';
import {
  DirectoryRecipient,
  EventOutcome,
  Notification,
  SkippedRecipient,
} from '../../../shared/postgres/entities/index.js';
import { asRecipient, type Person, personName, readMemberships, stateOf } from '../person.js';
import { someOf } from '../terminal.js';
import { describeOutcome, type OutcomeName } from './outcome.js';
import {
  describeTarget,
  describeTargetEvent,
  leadsTo,
  meantFor,
  newest,
  type Target,
  type TargetEvent,
  traceTarget,
} from './target.js';
import { readUnwritten } from './unwritten.js';

const MAX_NAMES = 20;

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
      target: null,
      tenant: null,
      read_at: null,
      expired: false,
      reason: row.reason,
    }));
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

const REASONS = {
  disabled: 'the directory had them as disabled',
  deleted: 'the directory had them as deleted',
  excepted: "the event's entry excepted them",
  cancelled: 'the reminder was withdrawn, resolved or expired before its time',
  failed: 'the event failed',
};

/** One of a person's events, for people. */
export function describePersonEvent(event: PersonEvent): string[] {
  const { event_id, outcome, type, at, target, tenant, read_at, expired, reason } = event;
  const state = [
    outcome === 'read' && read_at ? `read at ${read_at.toISOString()}` : describeOutcome(event),
    ...(expired ? ['expired and no longer shown'] : []),
    ...(reason ? [`because ${REASONS[reason]}`] : []),
  ];
  const about = `${target ? ` (${target})` : ''}${tenant ? ` in tenant ${tenant}` : ''}`;
  const headline = `${at.toISOString()}  ${event_id}  ${type ?? '(no type)'}${about}: ${state.join(', ')}`;
  return event.failure ? [headline, `  ${event.failure}`] : [headline];
}

function describeMissed(event: TargetEvent, person: Person): string[] {
  const hasEnded = event.outcome === 'delivered' || event.outcome === 'no_recipient';
  const why = hasEnded
    ? `Not among its recipients: ${personName(person)}.`
    : event.written > 0
      ? 'It has been written only in part.'
      : 'It has not been written for anybody.';
  return [...describeTargetEvent(event), `  ${why}`];
}

async function describeDirectory(em: EntityManager, person: Person): Promise<string[]> {
  const snapshot = await em.findOne(DirectoryRecipient, person);
  const shops = await readMemberships(em, person, 'shop', MAX_NAMES);
  const groups = await readMemberships(em, person, 'group', MAX_NAMES);
  const name = personName(person);
  return [
    snapshot
      ? `The directory has ${name} as ${stateOf(snapshot)}, last changed ${snapshot.updated_at.toISOString()}.`
      : `The directory has no snapshot of ${name}, so no role and no event for everyone reaches them.`,
    ...(stateOf(snapshot) === 'erased' ? ['  Which events reached or skipped them is no longer known.'] : []),
    `  Roles: ${someOf(snapshot?.roles ?? [])}`,
    `  Shops: ${someOf(shops.names, shops.total)}`,
    `  Groups: ${someOf(groups.names, groups.total)}`,
  ];
}

/** Why a person has no more events than `own`: the target's other events, and what the directory has of the person. */
export async function explainAbsence(
  em: EntityManager,
  person: Person,
  own: PersonEvent[],
  { target, limit }: { target: Target | undefined; limit: number },
): Promise<string[]> {
  const forTarget = target ? await traceTarget(em, target, limit) : [];
  const missed = forTarget.filter(({ event_id }) => !own.some((event) => event.event_id === event_id));
  const none = target ? describeTarget(target, []) : [`No event has reached or named ${personName(person)}.`];
  return [
    ...(own.length + missed.length === 0 ? none : missed.flatMap((event) => describeMissed(event, person))),
    ...(await describeDirectory(em, person)),
  ];
}
