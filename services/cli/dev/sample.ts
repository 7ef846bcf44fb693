import type { Catalog } from '../../../shared/catalog/catalog.js';
import { isSystemType } from '../../../shared/catalog/interpret.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import { encodeEvent } from '../../../shared/producer/encode.js';
import type { BelfryEvent } from '../../../shared/producer/event.js';
import { insertRows } from '../../../shared/producer/outbox.js';
import { pause } from '../../../shared/runtime/time.js';
import { sampleEvents } from '../../demo/sample.js';
import { tryEvent } from './trial.js';

const DELIVERED_WITHIN_MS = 10_000;

/** The demo's sample events that fit the catalog. There are none if it leaves out the built-in types. */
export function sampleFor(catalog: Catalog, locale: string): BelfryEvent[] {
  const events = sampleEvents(locale);
  if (!events.every(({ type }) => isSystemType(type) || catalog.entries.has(type))) return [];
  // A team's entry that replaces a built-in one may need other fields.
  return events.filter((event) => isSystemType(event.type) || tryEvent(catalog, event));
}

/** Publishes the sample once for each database, and waits until it is delivered. */
export async function loadSample(database: Database, events: BelfryEvent[], stopping: AbortSignal): Promise<void> {
  const [row] = await database.query(
    `SELECT shobj_description(oid, 'pg_database') AS note FROM pg_database WHERE datname = current_database()`,
  );
  if (row?.note || events.length === 0) return;
  await database.transaction(async (em) => {
    await insertRows(em, 'public', events.map(encodeEvent));
    await em.execute(`COMMENT ON DATABASE belfry IS 'Has the sample events of belfry dev'`);
  });
  const isWaiting = async (): Promise<boolean> => (await database.query('SELECT FROM tb_outbox_event')).length > 0;
  const deadline = performance.now() + DELIVERED_WITHIN_MS;
  while (!stopping.aborted && performance.now() < deadline && (await isWaiting())) await pause(25);
}
