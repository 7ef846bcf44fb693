import { isDirectoryType, readSnapshot, type Snapshot } from '../../shared/catalog/directory.js';
import { loadCatalog } from '../../shared/catalog/load.js';
import { createRenderer, type Draft } from '../../shared/catalog/render.js';
import { checkEventSize, formatEvent, readEnvelope } from '../../shared/contract/envelope.js';
import { InvalidEventError } from '../../shared/contract/errors.js';
import type { OutboxRow } from '../../shared/producer/encode.js';
import type { Settings } from '../../shared/runtime/settings.js';
import type { FileEvent } from './event-splitter.js';

/** What the writer would make of an event, or why it would refuse it. */
export type Verdict = { row: OutboxRow; result: { notification: Draft } | { snapshot: Snapshot } } | { reason: string };

/** Makes the function that checks a file's events against the catalog, in the configured language and time zone. */
export async function createEventCheck(settings: Settings): Promise<(event: FileEvent) => Verdict> {
  const catalog = await loadCatalog(settings.optional('CATALOG'));
  const render = createRenderer(catalog, { locale: settings.get('LOCALE'), timeZone: settings.get('TIME_ZONE') });
  return (event) => {
    try {
      const { event_id, type, data } = readEnvelope(event.value);
      const row = { event_id, type, data: event.data };
      checkEventSize(Buffer.byteLength(formatEvent(row)));
      return {
        row,
        result: isDirectoryType(type) ? { snapshot: readSnapshot(type, data) } : { notification: render(type, data) },
      };
    } catch (error) {
      if (error instanceof InvalidEventError) return { reason: error.message };
      throw error;
    }
  };
}
