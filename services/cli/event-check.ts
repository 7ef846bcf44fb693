import { defaultsOf } from '../../shared/catalog/catalog.js';
import { createInterpreter, type Interpreter } from '../../shared/catalog/interpret.js';
import { loadCatalog } from '../../shared/catalog/load.js';
import { checkEventSize, formatEvent, readEnvelope } from '../../shared/contract/envelope.js';
import { InvalidEventError } from '../../shared/contract/errors.js';
import type { OutboxRow } from '../../shared/producer/encode.js';
import type { Settings } from '../../shared/runtime/settings.js';
import type { FileEvent } from './event-splitter.js';

/** An event as it goes into the outbox, or why the writer would refuse it. */
export type Verdict = { row: OutboxRow } | { reason: string };

/** The interpreter for the settings `CATALOG`, `LOCALE` and `TIME_ZONE`. */
export async function loadInterpreter(settings: Settings): Promise<Interpreter> {
  const catalog = await loadCatalog(settings.optional('CATALOG'));
  return createInterpreter(catalog, defaultsOf(catalog, settings));
}

/** Makes the function that checks a file's events against the catalog, in the configured language and time zone. */
export async function createEventCheck(settings: Settings): Promise<(event: FileEvent) => Verdict> {
  const interpret = await loadInterpreter(settings);
  return (event) => {
    try {
      const { event_id, type, data } = readEnvelope(event.value);
      const row = { event_id, type, data: event.data };
      checkEventSize(Buffer.byteLength(formatEvent(row)));
      const meaning = interpret(type, data);
      if (meaning.kind === 'notification') meaning.text();
      return { row };
    } catch (error) {
      if (error instanceof InvalidEventError) return { reason: error.message };
      throw error;
    }
  };
}
