import type { EntityManager } from '@mikro-orm/postgresql';
import type { EventOutcome } from '../../../shared/postgres/entities/index.js';

/** The reason of an event that `belfry release --discard` has dropped. */
export const DISCARDED_WHILE_HELD = 'Its type was held, and was released with --discard.';

/** What tells one kind of waiting from another. */
export interface Holds {
  /** By the database's clock. */
  now: Date;
  types: string[];
}

/** Reads which types are held. */
export async function readHolds(em: EntityManager): Promise<Holds> {
  const statement = 'SELECT clock_timestamp() AS now, ARRAY(SELECT type FROM tb_hold) AS types';
  const { now, types } = await em.execute<{ now: string; types: string[] }>(statement, [], 'get');
  return { now: new Date(now), types };
}

/** An outcome, as a trace names it. */
export type OutcomeName =
  'pending' | 'scheduled' | 'held' | 'queued' | 'delivered' | 'no_recipient' | 'cancelled' | 'dead_letter';

function nameOf({ outcome, type, due_at, reason }: EventOutcome, holds: Holds): OutcomeName {
  if (outcome === 'retrying') return 'pending';
  if (outcome === 'waiting') {
    if (due_at && due_at > holds.now) return 'scheduled';
    return holds.types.includes(type ?? '') ? 'held' : 'queued';
  }
  if (outcome !== 'discarded') return outcome;
  // A discarded event keeps the name that it had. Of those that can be discarded, only one that reached nobody has no reason.
  if (!reason) return 'no_recipient';
  return reason === DISCARDED_WHILE_HELD ? 'cancelled' : 'dead_letter';
}

/** What became of one content of an event. An event id that came with several contents has several versions. */
export interface Version {
  outcome: OutcomeName;
  /** The time of an event that waits on purpose. */
  due_at: Date | null;
  type: string | null;
  at: Date;
  attempts: number;
  /** Rows that this content added. */
  written: number;
  /** Recipients who had a row from another content already. */
  left_alone: number;
  /** Recipients who were named, but are disabled or deleted. */
  skipped: number;
  empty_roles: string[];
  empty_groups: string[];
  reason: string | null;
  discarded: boolean;
}

/** An outcome's row, as a trace shows it. */
export function toVersion(row: EventOutcome, holds: Holds): Version {
  const leftAlone = row.left_alone ?? 0;
  return {
    outcome: nameOf(row, holds),
    due_at: row.outcome === 'waiting' ? (row.due_at ?? null) : null,
    type: row.type ?? null,
    at: row.recorded_at,
    attempts: row.attempts,
    written: row.recipients - leftAlone,
    left_alone: leftAlone,
    skipped: row.skipped,
    empty_roles: row.empty_roles ?? [],
    empty_groups: row.empty_groups ?? [],
    reason: row.reason ?? (row.outcome === 'no_recipient' ? 'Nobody that the event is meant for is enabled.' : null),
    discarded: row.outcome === 'discarded',
  };
}

/** The outcome that stands for the event, of those given oldest first: the latest delivered one, or else the latest. */
export function mainOutcome(outcomes: EventOutcome[]): EventOutcome | undefined {
  return outcomes.findLast((row) => row.outcome === 'delivered') ?? outcomes.at(-1);
}

/** A version's outcome in words. */
export function describeOutcome(event: { outcome: string; due_at?: Date | null; discarded?: boolean }): string {
  const { outcome, due_at, discarded } = event;
  if (outcome === 'scheduled') return `scheduled for ${due_at?.toISOString()}`;
  return discarded ? `${outcome}, discarded` : outcome;
}

/** The lines that follow a version's first. */
export function describeDetails(version: Version): string[] {
  const counts = `${version.written} written, ${version.left_alone} left alone, ${version.skipped} disabled or deleted`;
  // A large event is written in parts, so it may have rows before it has ended.
  const hasAudience = version.outcome === 'delivered' || version.outcome === 'no_recipient' || version.written > 0;
  return [
    ...(hasAudience ? [`Recipients: ${counts}`] : []),
    ...(version.empty_roles.length > 0 ? [`Roles without members: ${version.empty_roles.join(', ')}`] : []),
    ...(version.empty_groups.length > 0 ? [`Groups without members: ${version.empty_groups.join(', ')}`] : []),
    ...(version.reason ? [version.reason] : []),
  ];
}
