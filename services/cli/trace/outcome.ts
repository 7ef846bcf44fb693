import type { EventOutcome } from '../../../shared/postgres/entities/index.js';

const OUTCOME_NAMES = {
  retrying: 'pending',
  waiting: 'scheduled',
  cancelled: 'cancelled',
  delivered: 'delivered',
  no_recipient: 'no_recipient',
  dead_letter: 'dead_letter',
  discarded: 'dead_letter',
} as const;

/** What became of one content of an event. An event id that came with several contents has several versions. */
export interface Version {
  outcome: (typeof OUTCOME_NAMES)[keyof typeof OUTCOME_NAMES];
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
export function toVersion(row: EventOutcome): Version {
  const leftAlone = row.left_alone ?? 0;
  return {
    outcome: OUTCOME_NAMES[row.outcome],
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
export function describeOutcome({ outcome, discarded }: Version): string {
  return discarded ? `${outcome}, discarded` : outcome;
}

/** The lines that follow a version's first. */
export function describeDetails(version: Version): string[] {
  const counts = `${version.written} written, ${version.left_alone} left alone, ${version.skipped} disabled or deleted`;
  return [
    ...(['delivered', 'no_recipient'].includes(version.outcome) ? [`Recipients: ${counts}`] : []),
    ...(version.empty_roles.length > 0 ? [`Roles without members: ${version.empty_roles.join(', ')}`] : []),
    ...(version.empty_groups.length > 0 ? [`Groups without members: ${version.empty_groups.join(', ')}`] : []),
    ...(version.reason ? [version.reason] : []),
  ];
}
