import type { EntityManager } from '@mikro-orm/postgresql';
import { EventOutcome, SkippedRecipient } from '../../../shared/postgres/entities/index.js';
import { asOnlyRecipient, asRecipient, type Person } from '../person.js';
import { type Holds, readHolds, toVersion } from './outcome.js';
import type { PersonEvent } from './person.js';
import { findSelected } from './state.js';
import { meantFor, type Target } from './target.js';

// Never the event's bytes.
const OUTCOME_FIELDS = [
  'event_id',
  'digest',
  'type',
  'outcome',
  'reason',
  'target_type',
  'target_id',
  'tenant',
  'due_at',
  'recorded_at',
];

function fromOutcome(row: EventOutcome, holds: Holds, isWithdrawn: boolean): PersonEvent {
  const { outcome, type, at, due_at, discarded, reason } = toVersion(row, holds);
  return {
    event_id: row.event_id,
    outcome: isWithdrawn ? 'withdrawn' : outcome,
    type,
    at,
    target: row.target_type ? `${row.target_type}:${row.target_id ?? ''}` : null,
    tenant: row.tenant ?? null,
    read_at: null,
    due_at,
    discarded,
    failure: reason,
    expired: false,
    reason: null,
  };
}

/** A person's newest events that have failed, or that are for them alone and wait, or were given up. */
export async function readUnwritten(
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
    .select(OUTCOME_FIELDS)
    .where({ outcome: { $nin: ['delivered', 'no_recipient'] } })
    .andWhere({ event_id: { $in: alone.getKnexQuery().unionAll(failed.getKnexQuery()) } })
    .andWhere(target ? meantFor(target) : {})
    .orderBy({ recorded_at: 'desc' })
    .limit(limit)
    .getResultList();
  const holds = await readHolds(em);
  const selected = await findSelected(
    em,
    outcomes.map((row) => row.event_id),
  );
  return outcomes.map((row) => fromOutcome(row, holds, selected.get(row.event_id)?.includes('withdrawal') ?? false));
}
