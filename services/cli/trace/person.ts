import type { EntityManager } from '@mikro-orm/postgresql';
import { DirectoryRecipient } from '../../../shared/postgres/entities/index.js';
import { type Person, personName, readMemberships, stateOf } from '../person.js';
import { someOf } from '../terminal.js';
import { describeOutcome } from './outcome.js';
import type { PersonEvent } from './person-events.js';
import { describeTarget, describeTargetEvent, type Target, type TargetEvent, traceTarget } from './target.js';

const MAX_NAMES = 20;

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
  const none = target ? describeTarget(target, []) : [`No event is on record for ${personName(person)}.`];
  return [
    ...(own.length + missed.length === 0 ? none : missed.flatMap((event) => describeMissed(event, person))),
    ...(await describeDirectory(em, person)),
  ];
}
