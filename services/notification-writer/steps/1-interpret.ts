import type { Draft, Interpreter, Whereabouts } from '../../../shared/catalog/interpret.js';
import { TimeLimitError } from '../../../shared/catalog/time-limit.js';
import { InvalidEventError } from '../../../shared/contract/errors.js';
import type { ReadableMessage } from '../../../shared/contract/message.js';
import type { Attempt, InterpretedEvent, NotificationEvent, PostponedEvent } from '../attempt.js';
import type { Failures } from '../failures.js';
import { runEntries } from '../run-entries.js';

/** What a batch is read with. */
export interface Reading {
  interpreter: Interpreter;
  heldTypes: string[];
}

function nowOrLater(
  attempt: Attempt<ReadableMessage>,
  draft: Draft,
  heldTypes: string[],
): NotificationEvent | PostponedEvent {
  const { from, isReminder, written, published, message } = attempt;
  // A reminder keeps the time that it has waited for, since its entry may read the clock.
  if (!isReminder && draft.deliverAt !== null && draft.deliverAt > published.at) {
    // A template that fails should do so today, and not on the reminder's day.
    draft.text();
    return { attempt, draft, dueAt: draft.deliverAt };
  }
  const takesTurns = draft.bulk || isReminder || written || heldTypes.includes(message.type);
  if (takesTurns && from !== 'waiting') return { attempt, draft, dueAt: null };
  return { attempt, draft, text: draft.text() };
}

function interpretOne({ interpreter, heldTypes }: Reading, unchecked: Attempt): InterpretedEvent {
  if ('reason' in unchecked.message) throw new InvalidEventError(unchecked.message.reason);
  const attempt = unchecked as Attempt<ReadableMessage>;
  const meaning = interpreter(attempt.message.type, attempt.message.data);
  if (meaning.kind === 'notification') return nowOrLater(attempt, meaning, heldTypes);
  if (meaning.kind === 'sync') return { attempt, changes: meaning.changes };
  return meaning.kind === 'selection' ? { attempt, ...meaning } : { attempt, changes: [meaning] };
}

interface Failed {
  attempt: Attempt;
  error: unknown;
}

/** Only at the first attempt, and never for an entry that loops. */
function locateOne(interpreter: Interpreter, { attempt, error }: Failed): Whereabouts | undefined {
  const { message, number } = attempt;
  if (number > 1 || 'reason' in message || error instanceof TimeLimitError) return undefined;
  return interpreter.locate(message.type, message.data);
}

/** Finds out what each message means and whether it waits, and writes a notification's text in the default language. */
export async function interpret(
  reading: Reading,
  attempts: Attempt[],
  failures: Failures,
): Promise<InterpretedEvent[]> {
  const results = await runEntries(attempts, (attempt) => interpretOne(reading, attempt));
  const events: InterpretedEvent[] = [];
  const failed: Failed[] = [];
  for (const [index, result] of results.entries()) {
    if ('value' in result) events.push(result.value);
    else failed.push({ attempt: attempts[index] as Attempt, error: result.error });
  }
  const located = await runEntries(failed, (each) => locateOne(reading.interpreter, each));
  for (const [index, result] of located.entries()) {
    const { attempt, error } = failed[index] as Failed;
    failures.add(attempt, error, 'value' in result ? result.value : undefined);
  }
  return events;
}
