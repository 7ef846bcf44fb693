import type { Interpreter } from '../../../shared/catalog/interpret.js';
import { InvalidEventError } from '../../../shared/contract/errors.js';
import type { ReadableMessage } from '../../../shared/contract/message.js';
import type { Attempt, InterpretedEvent } from '../attempt.js';
import type { Failures } from '../failures.js';
import { runEntries } from '../run-entries.js';

function interpretOne(interpreter: Interpreter, unchecked: Attempt): InterpretedEvent {
  if ('reason' in unchecked.message) throw new InvalidEventError(unchecked.message.reason);
  const attempt = unchecked as Attempt<ReadableMessage>;
  const meaning = interpreter(attempt.message.type, attempt.message.data);
  if (meaning.kind === 'notification') return { attempt, draft: meaning, text: meaning.text() };
  if (meaning.kind === 'sync') return { attempt, changes: meaning.changes };
  return meaning.kind === 'selection' ? { attempt, ...meaning } : { attempt, changes: [meaning] };
}

/** Finds out what each message means, and writes a notification's text in the default language. */
export async function interpret(
  interpreter: Interpreter,
  attempts: Attempt[],
  failures: Failures,
): Promise<InterpretedEvent[]> {
  const results = await runEntries(attempts, (attempt) => interpretOne(interpreter, attempt));
  const events: InterpretedEvent[] = [];
  for (const [index, result] of results.entries()) {
    if ('value' in result) events.push(result.value);
    else failures.add(attempts[index] as Attempt, result.error);
  }
  return events;
}
