import { UsageError } from '../../../shared/contract/errors.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import type { Listing, ListOptions, SelectionOptions } from '../stored-events.js';

const MAX_SHOWN = 100;

const DEAD_LETTERS: Listing = {
  outcome: 'dead_letter',
  none: 'No dead letters.',
  one: 'a dead letter',
  cause: ({ reason }) => reason ?? '',
  toJson: ({ event_id, type, reason, attempts, recorded_at, bytes }) => ({
    event_id,
    type,
    reason,
    attempts,
    failed_at: new Date(recorded_at),
    bytes,
  }),
};

const NO_RECIPIENT: Listing = {
  outcome: 'no_recipient',
  none: 'No event that reached nobody is waiting to be replayed.',
  one: 'an event that reached nobody and can be replayed',
  cause({ empty_roles, empty_groups }) {
    const empty = [
      ...(empty_roles ?? []).map((role) => `role ${role}`),
      ...(empty_groups ?? []).map((group) => `group ${group}`),
    ];
    return empty.length > 0 ? `No enabled member: ${empty.join(', ')}` : 'Nobody was named, or all were skipped.';
  },
  toJson: (event) => ({
    event_id: event.event_id,
    type: event.type,
    at: new Date(event.recorded_at),
    skipped: event.skipped,
    empty_roles: event.empty_roles ?? [],
    empty_groups: event.empty_groups ?? [],
    target_type: event.target_type,
    target_id: event.target_id,
  }),
};

/** JSON's escapes can hide a secret, so each string is masked as it reads. Masking the whole then finds secret keys. */
function maskEvent(message: string, mask: (text: string) => string): string {
  function maskLiteral(literal: string): string {
    try {
      return JSON.stringify(mask(JSON.parse(literal)));
    } catch {
      return literal;
    }
  }
  return mask(message.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?/gs, maskLiteral));
}

async function show(operator: Operator, eventId: string | undefined, options: SelectionOptions): Promise<void> {
  const { headline, readStoredEvents, select } = await import('../stored-events.js');
  const { mask } = await import('../../../shared/masking/mask.js');
  const selection = { ...select(eventId, options), outcome: DEAD_LETTERS.outcome };
  const stored = await readStoredEvents(operator, selection, { limit: MAX_SHOWN, withPayload: true });
  if (stored.length === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not ${DEAD_LETTERS.one}.`);
  const letters = stored.map((letter) => ({ letter, event: maskEvent(String(letter.payload), mask) }));
  const report = letters.map(({ letter, event }) => ({ ...DEAD_LETTERS.toJson(letter), event }));
  operator.print(report, () =>
    letters.length === 0
      ? [DEAD_LETTERS.none]
      : letters.flatMap(({ letter, event }) => [headline(letter, DEAD_LETTERS.cause(letter)), `  ${event}`]),
  );
}

/** Declares the subcommands that both have. */
function addListAndDiscard(parent: Command, listing: Listing): void {
  async function list(operator: Operator, eventId: string | undefined, options: ListOptions): Promise<void> {
    const { listStoredEvents } = await import('../stored-events.js');
    await listStoredEvents(operator, listing, eventId, options);
  }

  async function discard(operator: Operator, eventId: string | undefined, options: SelectionOptions): Promise<void> {
    const { changeStoredEvents, select } = await import('../stored-events.js');
    const selection = { ...select(eventId, options), outcome: listing.outcome };
    const discarded = await changeStoredEvents(operator, 'discard', selection);
    if (discarded === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not ${listing.one}.`);
    operator.print({ discarded }, () => [`Discarded: ${discarded}`]);
  }

  parent
    .command('list')
    .description('list them, oldest first; many are grouped by type and cause')
    .selectionOptions()
    .jsonOption()
    .option('--each', 'one line for each, however many there are')
    .operate(list);
  parent
    .command('discard')
    .description('give them up for good')
    .selectionOptions()
    .jsonOption()
    .operatorOption()
    .operate(discard);
}

/** Declares `belfry dead-letters` and `belfry no-recipient`. */
export function addDeadLettersAndNoRecipient(program: Command): void {
  const deadLetters = program.command('dead-letters').description('look at or discard the events that failed');
  addListAndDiscard(deadLetters, DEAD_LETTERS);
  deadLetters
    .command('show')
    .description('print dead letters with their content, secrets masked')
    .selectionOptions()
    .jsonOption()
    .operate(show);
  const description = 'look at or discard the events that reached nobody, and can still be replayed';
  addListAndDiscard(program.command('no-recipient').description(description), NO_RECIPIENT);
}
