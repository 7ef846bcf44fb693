import { recordedId } from '../../../shared/bus/message.js';
import { type Database, outboxSetting } from '../../../shared/database/database.js';
import { AuditEvent, EventOutcome } from '../../../shared/database/entities.js';
import { isMissingTable } from '../../../shared/database/errors.js';
import type { Settings } from '../../../shared/runtime/settings.js';
import { ACTOR } from '../actor.js';
import { withDatabase, withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

const MAX_VERSIONS = 100;
const WORDS = {
  retrying: 'pending',
  delivered: 'delivered',
  no_recipient: 'no_recipient',
  dead_letter: 'dead_letter',
  discarded: 'dead_letter',
} as const;

/** What became of one content of the event. */
interface Version {
  outcome: (typeof WORDS)[keyof typeof WORDS];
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
  reason: string | null;
  discarded: boolean;
}

/** One version's fields stand at the top too: the latest that was delivered, or else the latest. */
interface Trace extends Partial<Omit<Version, 'outcome'>> {
  event_id: string;
  outcome: Version['outcome'] | 'unknown';
  /** Rows with this event id in the outbox, and how many of them are in the stream. */
  outbox: { rows: number; published: number };
  versions: Version[];
}

async function readVersions(database: Database, event_id: string): Promise<Version[]> {
  const em = database.orm.em.fork();
  const latest = { limit: MAX_VERSIONS, orderBy: { recorded_at: 'desc' } } as const;
  const outcomes = await em.find(EventOutcome, { event_id }, latest);
  const repeats = await em.find(
    AuditEvent,
    { event_id, action: 'event.recipients_left_alone' },
    { limit: MAX_VERSIONS, orderBy: { id: 'desc' } },
  );
  await em.insert(AuditEvent, {
    action: 'operator.trace',
    event_id,
    type: outcomes[0]?.type,
    actor: ACTOR,
    detail: {},
  });
  return outcomes.reverse().map((row) => {
    const leftAlone = Number(repeats.find(({ detail }) => detail.digest === row.digest)?.detail.left_alone ?? 0);
    return {
      outcome: WORDS[row.outcome],
      type: row.type ?? null,
      at: row.recorded_at,
      attempts: row.attempts,
      written: row.recipients - leftAlone,
      left_alone: leftAlone,
      skipped: row.skipped,
      empty_roles: row.empty_roles ?? [],
      reason: row.reason ?? (row.outcome === 'no_recipient' ? 'Nobody that the event is meant for is enabled.' : null),
      discarded: row.outcome === 'discarded',
    };
  });
}

function readOutbox(settings: Settings, eventId: string): Promise<Trace['outbox']> {
  const table = `"${settings.get('OUTBOX_SCHEMA')}".tb_outbox_event`;
  const text = `SELECT count(*)::int AS rows, count(stream_seq)::int AS published FROM ${table} WHERE event_id = $1`;
  return withDatabase(settings, outboxSetting(settings), async (database) => {
    const [row] = await database.query<Trace['outbox']>(text, [eventId]).catch((error) => {
      if (isMissingTable(error)) return [];
      throw error;
    });
    return row ?? { rows: 0, published: 0 };
  });
}

function describeVersion(version: Version): string[] {
  const outcome = version.discarded ? 'dead_letter, discarded' : version.outcome;
  const counts = `${version.written} written, ${version.left_alone} left alone, ${version.skipped} disabled or deleted`;
  return [
    `  ${version.at.toISOString()} ${version.type ?? '(no type)'}: ${outcome}; attempts: ${version.attempts}`,
    ...(['delivered', 'no_recipient'].includes(version.outcome) ? [`    Recipients: ${counts}`] : []),
    ...(version.empty_roles.length > 0 ? [`    Roles without members: ${version.empty_roles.join(', ')}`] : []),
    ...(version.reason ? [`    ${version.reason}`] : []),
  ];
}

function describe({ event_id, outcome, outbox, versions }: Trace): string[] {
  const where = outbox.published > 0 ? 'in the stream, waiting for a writer' : 'waiting for the relay';
  return [
    `${event_id}: ${outcome}`,
    ...versions.flatMap(describeVersion),
    ...(outbox.rows > 0 ? [`  Rows in the outbox: ${outbox.rows}, ${where}`] : []),
    ...(outcome === 'unknown'
      ? ['  It was never committed, or it still waits in the stream or in an outbox other than OUTBOX_DATABASE_URL.']
      : []),
  ];
}

/** Runs `belfry trace`. */
export async function trace(eventId: string, options: { json?: boolean }): Promise<void> {
  const settings = operatorSettings();
  const report = await withSchema(settings, async (database): Promise<Trace> => {
    // The outbox first: a row leaves it only after it has an outcome, so the event cannot slip between the two reads.
    const outbox = await readOutbox(settings, eventId);
    const versions = await readVersions(database, recordedId(eventId));
    return {
      event_id: eventId,
      outcome: outbox.rows > 0 ? 'pending' : 'unknown',
      ...(versions.findLast((version) => version.outcome === 'delivered') ?? versions.at(-1)),
      outbox,
      versions,
    };
  });
  printReport(report, options, describe);
}
