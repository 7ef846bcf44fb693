import type { EntityManager } from '@mikro-orm/postgresql';
import type { Outbox } from '../../shared/outbox/outbox.js';
import type { OutboxRow } from '../../shared/producer/encode.js';
import type { Operator } from './operator.js';
import { waitForEvents } from './waiting.js';

/** Other events queue behind a feed's records, so no more wait than a writer applies in about a second. */
const MAX_WAITING = 20_000;

/** An event of a feed, which holds one record or several. */
export interface FeedEvent extends Omit<OutboxRow, 'event_id'> {
  records: number;
}

/** Publishes the many records of one command at the writer's pace, and waits for them. */
export class EventFeed {
  published = 0;
  /** How many of the published records have been applied. */
  finished = 0;
  /** No row of this feed is left before this one. */
  private oldestRow = '0';

  /** An event's id is the prefix, and then the number of its first record. */
  constructor(
    private readonly operator: Operator,
    readonly outbox: Outbox,
    readonly prefix: string,
  ) {}

  /** Commits events to the outbox, once there is room for them. `audit` runs in that transaction. */
  async publish(events: FeedEvent[], audit = async (_em: EntityManager): Promise<void> => undefined): Promise<void> {
    if (this.published - this.finished > MAX_WAITING) await this.waitUntilLeft(MAX_WAITING);
    const rows: OutboxRow[] = [];
    let next = this.published;
    for (const { type, data, records } of events) {
      rows.push({ event_id: this.prefix + next, type, data });
      next += records;
    }
    await this.operator.publish(rows, audit);
    this.published = next;
  }

  /** Waits until no more than this many records are left. */
  async waitUntilLeft(most: number): Promise<void> {
    await waitForEvents(await this.operator.database(), this.outbox, async () => {
      const [oldest] = await this.outbox.database.query<{ id: string; event_id: string }>(
        `SELECT id, event_id FROM ${this.outbox.table} WHERE id >= $1 AND starts_with(event_id, $2) ORDER BY id LIMIT 1`,
        [this.oldestRow, this.prefix],
      );
      this.oldestRow = oldest?.id ?? this.oldestRow;
      this.finished = oldest ? Number(oldest.event_id.slice(this.prefix.length)) : this.published;
      return Math.max(this.published - this.finished - most, 0);
    });
  }
}
