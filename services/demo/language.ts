import { setTimeout as pause } from 'node:timers/promises';
import { type BelfryEvent, publishAll } from 'belfry/producer';
import type pg from 'pg';
import type { Language } from './cast.js';
import { inTransaction } from './database.js';
import { setLanguage } from './directory.js';

const UNDELIVERED = `SELECT FROM tb_outbox_event WHERE event_id LIKE 'sample-%'`;

// Every button takes a record id. From then on the samples are history, and stay as they are.
const NEXT_EDITION = `
  UPDATE demo.sample SET language = $1, edition = edition + 1
  WHERE language <> $1 AND NOT (SELECT is_called FROM demo.record_id) RETURNING edition`;

/** A notification keeps its language, so a sample is withdrawn and published again. Edition 0 is `belfry dev`'s. */
function replace(sample: BelfryEvent, edition: number): BelfryEvent[] {
  const earlier = edition === 1 ? sample.event_id : `${sample.event_id}-${edition - 1}`;
  return [
    { event_id: `${earlier}-withdrawn`, type: 'notification.withdrawn', data: { event_id: earlier } },
    { ...sample, event_id: `${sample.event_id}-${edition}` },
  ];
}

/** Gives the people the page's language, and the sample in it. It ends once the inboxes show that, or at `signal`. */
export async function chooseLanguage(
  pool: pg.Pool,
  language: Language,
  sample: BelfryEvent[],
  signal: AbortSignal,
): Promise<void> {
  const notifications = sample.filter(({ type }) => !type.startsWith('directory.'));
  await inTransaction(pool, async (tx) => {
    await setLanguage(tx, language);
    const [next] = (await tx.query<{ edition: number }>(NEXT_EDITION, [language])).rows;
    await publishAll(tx, next ? notifications.flatMap((event) => replace(event, next.edition)) : []);
  });
  while (!signal.aborted && (await pool.query(UNDELIVERED)).rowCount) await pause(25);
}
