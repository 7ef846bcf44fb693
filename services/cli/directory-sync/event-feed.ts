import { randomBytes } from 'node:crypto';
import { SYNC_TYPE } from '../../../shared/catalog/directory.js';
import type { Outbox } from '../../../shared/outbox/outbox.js';
import type { OutboxRow } from '../../../shared/producer/encode.js';
import { readDatabaseStatus } from '../../../shared/status/database.js';
import type { Operator } from '../operator.js';
import { STATUS_POLL_MS, waitForEvents } from '../waiting.js';

/** Other events queue behind the records of a sync, so no more wait than a writer applies in about a second. */
const MAX_WAITING = 20_000;
/** Well within an event's limit, whatever the characters. */
const EVENT_CHARACTERS = 64 * 1024;

/** Publishes the records of one sync at the writer's pace, and waits for them. */
export class EventFeed {
  /** What the ids of the events begin with. */
  readonly prefix = `sync-${randomBytes(6).toString('hex')}-`;
  /** Counts records, of which an event holds many. */
  published = 0;
  /** How many of them have been applied. */
  finished = 0;
  /** No row of this sync is left before this one. */
  private oldestRow = '0';

  constructor(
    private readonly operator: Operator,
    private readonly outbox: Outbox,
  ) {}

  /** Commits records to the outbox, once there is room for them. */
  async publish(type: string, records: object[]): Promise<void> {
    if (records.length === 0) return;
    if (this.published - this.finished > MAX_WAITING) await this.waitUntilLeft(MAX_WAITING);
    // The sync is audited once, as a whole.
    await this.operator.publish(this.toEvents(type, records, this.published), async () => undefined);
    this.published += records.length;
  }

  /** An event's id ends in the number of its first record. */
  private toEvents(type: string, records: object[], first: number): OutboxRow[] {
    const data = JSON.stringify({ type, records });
    if (data.length <= EVENT_CHARACTERS || records.length === 1)
      return [{ event_id: this.prefix + first, type: SYNC_TYPE, data }];
    const half = Math.floor(records.length / 2);
    return [
      ...this.toEvents(type, records.slice(0, half), first),
      ...this.toEvents(type, records.slice(half), first + half),
    ];
  }

  /** Waits until no more than this many records are left. */
  waitUntilLeft(most: number): Promise<void> {
    return this.waitForZero(async () => {
      const [oldest] = await this.outbox.database.query<{ id: string; event_id: string }>(
        `SELECT id, event_id FROM ${this.outbox.table} WHERE id >= $1 AND starts_with(event_id, $2) ORDER BY id LIMIT 1`,
        [this.oldestRow, this.prefix],
      );
      this.oldestRow = oldest?.id ?? this.oldestRow;
      this.finished = oldest ? Number(oldest.event_id.slice(this.prefix.length)) : this.published;
      return Math.max(this.published - this.finished - most, 0);
    });
  }

  /**
   * Waits for the changes that were published up to a time. Applied after the comparison, one with a higher version
   * would win over the file, although the file is newer.
   */
  async waitForChangesUpTo(time: Date): Promise<void> {
    const { database, table, id: ownId } = this.outbox;
    await this.waitForZero(async () => {
      const [earlier] = await database.query<{ count: number }>(
        `SELECT count(*)::float FROM ${table} WHERE type LIKE 'directory.%' AND created_at <= $1`,
        [time],
      );
      return earlier?.count ?? 0;
    });
    // Of another outbox, only the age of its oldest event is known, and only while its relay reports it.
    await this.waitForZero(async () => {
      const { outboxes } = await readDatabaseStatus(await this.operator.database());
      const secondsAgo = (Date.now() - time.getTime()) / 1000;
      const behind = outboxes.filter((each) => each.id !== ownId && (each.oldest_age_seconds ?? 0) > secondsAgo);
      return behind.reduce((sum, { backlog }) => sum + (backlog ?? 0), 0);
    }, STATUS_POLL_MS);
  }

  private async waitForZero(countLeft: () => Promise<number>, pollMs?: number): Promise<void> {
    await waitForEvents(await this.operator.database(), this.outbox, countLeft, pollMs);
  }
}
