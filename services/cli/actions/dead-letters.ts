import { UsageError } from '../../../shared/contract/errors.js';
import { mask } from '../../../shared/masking/mask.js';
import type { AuditedOptions } from '../audit.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { headline, type Listing, type ListOptions, listStoredEvents, readStoredEvents } from '../stored-event-list.js';
import { changeStoredEvents, type SelectionOptions, select } from '../stored-events.js';
import { printReport } from '../terminal.js';

const MAX_SHOWN = 100;

const DEAD_LETTERS: Listing = {
  outcome: 'dead_letter',
  none: 'No dead letters.',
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

function maskLiteral(literal: string): string {
  try {
    return JSON.stringify(mask(JSON.parse(literal)));
  } catch {
    return literal;
  }
}

/** JSON's escapes can hide a secret, so each string is masked as it reads. Masking the whole then finds secret keys. */
function maskEvent(message: string): string {
  return mask(message.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?/gs, maskLiteral));
}

/** Runs `belfry dead-letters list`. */
export function list(eventId: string | undefined, options: ListOptions): Promise<void> {
  return listStoredEvents(DEAD_LETTERS, eventId, options);
}

/** Runs `belfry dead-letters show`. */
export async function show(eventId: string | undefined, options: ListOptions): Promise<void> {
  const selection = { ...select(eventId, options), outcome: DEAD_LETTERS.outcome };
  const stored = await withSchema(operatorSettings(), (database) =>
    database.read((em) => readStoredEvents(em, selection, { limit: MAX_SHOWN, withPayload: true })),
  );
  if (stored.length === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not a dead letter.`);
  const letters = stored.map((letter) => ({ letter, event: maskEvent(String(letter.payload)) }));
  const report = letters.map(({ letter, event }) => ({ ...DEAD_LETTERS.toJson(letter), event }));
  printReport(report, options, () =>
    letters.flatMap(({ letter, event }) => [headline(letter, DEAD_LETTERS.cause(letter)), `  ${event}`]),
  );
}

/** Runs `belfry dead-letters discard`. */
export async function discard(eventId: string | undefined, options: SelectionOptions & AuditedOptions): Promise<void> {
  const selection = { ...select(eventId, options), outcome: DEAD_LETTERS.outcome };
  const discarded = await withSchema(operatorSettings(), (database) =>
    changeStoredEvents(database, 'discard', selection, options),
  );
  if (discarded === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not a dead letter.`);
  printReport({ discarded }, options, () => [`Discarded: ${discarded}`]);
}
