import { UsageError } from '../../../shared/contract/errors.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import type { Listing, SelectionOptions } from '../stored-events.js';
import { addListAndDiscard } from './list-and-discard.js';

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
  const { describeNone, headline, readStoredEvents, select } = await import('../stored-events.js');
  const { mask } = await import('../../../shared/masking/mask.js');
  const selection = { ...select(eventId, options), outcome: DEAD_LETTERS.outcome };
  const stored = await readStoredEvents(operator, selection, { limit: MAX_SHOWN, withPayload: true });
  if (stored.length === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not ${DEAD_LETTERS.one}.`);
  const letters = stored.map((letter) => ({ letter, event: maskEvent(String(letter.payload), mask) }));
  const report = letters.map(({ letter, event }) => ({ ...DEAD_LETTERS.toJson(letter), event }));
  operator.print(report, () =>
    letters.length === 0
      ? [describeNone(DEAD_LETTERS, eventId, options)]
      : letters.flatMap(({ letter, event }) => [headline(letter, DEAD_LETTERS.cause(letter)), `  ${event}`]),
  );
}

/** Declares `belfry dead-letters`. */
export function addDeadLetters(program: Command): void {
  const deadLetters = program.command('dead-letters').description('look at or discard the events that failed');
  addListAndDiscard(deadLetters, DEAD_LETTERS);
  deadLetters
    .command('show')
    .description('print dead letters with their content, secrets masked')
    .selectionOptions()
    .jsonOption()
    .operate(show);
}
