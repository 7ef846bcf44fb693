import { SYNC_TYPE } from '../../../shared/catalog/directory.js';
import type { Outbox } from '../../../shared/outbox/outbox.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import { readDatabaseStatus } from '../../../shared/status/database.js';
import type { FeedEvent } from '../event-feed.js';
import { STATUS_POLL_MS, waitForEvents } from '../waiting.js';

/** Well within an event's limit, whatever the characters. */
const EVENT_CHARACTERS = 64 * 1024;

/** Packs records of one type into events. */
export function toEvents(type: string, records: object[]): FeedEvent[] {
  const data = JSON.stringify({ type, records });
  if (data.length <= EVENT_CHARACTERS || records.length === 1)
    return [{ type: SYNC_TYPE, data, records: records.length }];
  const half = Math.floor(records.length / 2);
  return [...toEvents(type, records.slice(0, half)), ...toEvents(type, records.slice(half))];
}

/**
 * Waits for the changes that were published up to a time. Applied after the comparison, one with a higher version
 * would win over the file, although the file is newer.
 */
export async function waitForChangesUpTo(database: Database, outbox: Outbox, time: Date): Promise<void> {
  await waitForEvents(database, outbox, async () => {
    const [earlier] = await outbox.database.query<{ count: number }>(
      `SELECT count(*)::float FROM ${outbox.table} WHERE type LIKE 'directory.%' AND created_at <= $1`,
      [time],
    );
    return earlier?.count ?? 0;
  });
  // Of another outbox, only the age of its oldest event is known, and only while its relay reports it.
  async function countElsewhere(): Promise<number> {
    const { outboxes } = await readDatabaseStatus(database);
    const secondsAgo = (Date.now() - time.getTime()) / 1000;
    const behind = outboxes.filter((each) => each.id !== outbox.id && (each.oldest_age_seconds ?? 0) > secondsAgo);
    return behind.reduce((sum, { backlog }) => sum + (backlog ?? 0), 0);
  }
  await waitForEvents(database, outbox, countElsewhere, STATUS_POLL_MS);
}
