import type { EntityManager } from '@mikro-orm/postgresql';
import { NO_RECIPIENT_REPLAY_DAYS } from '../../../shared/contract/constants.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { recordedId } from '../../../shared/contract/message.js';
import { EventOutcome } from '../../../shared/postgres/entities/index.js';
import type { AuditedOptions } from '../audit.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { changeStoredEvents, type Selection, type SelectionOptions, select } from '../stored-events.js';
import { printReport } from '../terminal.js';

interface Options extends SelectionOptions, AuditedOptions {
  /** False under `--no-recipient`, which is how Commander reads that name. */
  recipient: boolean;
}

function replayable(eventId: string | undefined, options: Options): Selection {
  if (eventId === undefined) return { outcome: options.recipient ? 'dead_letter' : 'no_recipient' };
  // An event that waits for a retry gets it at once, unless a writer is working on it or has died on it.
  return { $or: [{ outcome: ['dead_letter', 'no_recipient'] }, { outcome: 'retrying', crashes: 0 }] };
}

/** Throws unless the event needs no replay: it is delivered, or on its way already. */
async function checkNothingToReplay(em: EntityManager, eventId: string): Promise<void> {
  const latest = await em.findOne(
    EventOutcome,
    { event_id: recordedId(eventId) },
    { orderBy: { recorded_at: 'desc' } },
  );
  if (!latest) throw new UsageError(`${eventId} has no outcome to replay; see "belfry trace".`);
  if (latest.outcome === 'discarded') throw new UsageError(`${eventId} was discarded.`);
  if (latest.outcome === 'no_recipient') {
    throw new UsageError(`${eventId} ended over ${NO_RECIPIENT_REPLAY_DAYS} days ago.`);
  }
}

/** Runs `belfry replay`. */
export async function replay(eventId: string | undefined, options: Options): Promise<void> {
  const selection = { ...select(eventId, options), ...replayable(eventId, options) };
  const replayed = await withSchema(operatorSettings(), async (database) => {
    const count = await changeStoredEvents(database, 'replay', selection, options);
    if (count === 0 && eventId !== undefined) await database.read((em) => checkNothingToReplay(em, eventId));
    return count;
  });
  printReport({ replayed }, options, () => [
    replayed > 0 ? `Replayed: ${replayed}. A running writer takes them within a second.` : 'Nothing needs replaying.',
  ]);
}
