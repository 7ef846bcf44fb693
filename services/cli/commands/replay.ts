import type { EntityManager } from '@mikro-orm/postgresql';
import { NO_RECIPIENT_REPLAY_DAYS } from '../../../shared/contract/constants.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { recordedId } from '../../../shared/contract/message.js';
import { type Command, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';
import type { Selection, SelectionOptions } from '../stored-events.js';

interface Options extends SelectionOptions {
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
  const { EventOutcome } = await loadEntities();
  const latest = await em.findOne(
    EventOutcome,
    { event_id: recordedId(eventId) },
    { orderBy: { recorded_at: 'desc' } },
  );
  if (!latest) throw new UsageError(`${eventId} has no outcome to replay; see "belfry trace".`);
  if (latest.outcome === 'discarded') throw new UsageError(`${eventId} was discarded.`);
  if (latest.outcome === 'cancelled') throw new UsageError(`${eventId} was cancelled. ${latest.reason}`);
  if (latest.outcome === 'no_recipient') {
    const why = latest.reason ?? `It ended over ${NO_RECIPIENT_REPLAY_DAYS} days ago.`;
    throw new UsageError(`${eventId} can no longer be replayed. ${why}`);
  }
}

async function replay(operator: Operator, eventId: string | undefined, options: Options): Promise<void> {
  const { changeStoredEvents, select } = await import('../stored-events.js');
  const selection = { ...select(eventId, options), ...replayable(eventId, options) };
  const replayed = await changeStoredEvents(operator, 'replay', selection);
  if (replayed === 0 && eventId !== undefined) await operator.read((em) => checkNothingToReplay(em, eventId));
  operator.print({ replayed }, () => [
    replayed > 0 ? `Replayed: ${replayed}. A running writer takes them within a second.` : 'Nothing needs replaying.',
  ]);
}

/** Declares `belfry replay`. */
export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('send dead letters through again; by id, an event that reached nobody too')
    .selectionOptions()
    .jsonOption()
    .option('--no-recipient', 'the events that reached nobody, instead of the dead letters')
    .operatorOption()
    .operate(replay);
}
