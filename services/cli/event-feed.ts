import type { EntityManager } from '@mikro-orm/postgresql';
import type { Outbox } from '../../shared/outbox/outbox.js';
import type { OutboxRow } from '../../shared/producer/encode.js';
import type { Operator } from './operator.js';
import { counted } from './terminal.js';
import { waitWhile } from './waiting.js';

/** Other events queue behind a feed's records, so no more wait than a writer applies in about a second. */
const MAX_WAITING = 20_000;
/** The size of one event: well within the limit, whatever the characters, and quick to apply. */
const EVENT_CHARACTERS = 64 * 1024;
const EVENT_RECORDS = 500;

/** What a feed is of. */
export interface FeedKind {
  /** An event's id is this, and then the number of its first record. */
  prefix: string;
  type: string;
  /** What a record is called. */
  noun: string;
  /** Says that the command has stopped, after so many records. */
  unfinished(finished: number): string;
}

/** Makes an event's data of some records. */
type Wrap<Item> = (records: Item[]) => object;

/** Publishes the many records of one command at the writer's pace, and waits for them. */
export class EventFeed {
  published = 0;
  /** How many of the published records have been applied. */
  private finished = 0;
  /** No row of this feed is left before this one. */
  private oldestRow = '0';

  constructor(
    private readonly operator: Operator,
    readonly outbox: Outbox,
    readonly kind: FeedKind,
  ) {}

  /** Commits records to the outbox, once there is room for them. `audit` runs in that transaction. */
  async publish<Item>(records: Item[], wrap: Wrap<Item>, audit?: (em: EntityManager) => Promise<void>): Promise<void> {
    if (this.published - this.finished > MAX_WAITING) await this.waitUntilLeft(MAX_WAITING);
    await this.operator.publish(this.pack(records, wrap, this.published), async (em) => audit?.(em));
    this.published += records.length;
  }

  /** Waits until no more than this many records are left. */
  async waitUntilLeft(most: number): Promise<void> {
    const { operator, outbox, kind } = this;
    const explain = (cause: string): string =>
      `${kind.unfinished(this.finished)} ${cause} The outbox keeps ${counted(this.published - this.finished, kind.noun)}. ` +
      'Run the command again when the services are at work.';
    await waitWhile({ operator, outbox, explain }, async () => {
      const [oldest] = await outbox.database.query<{ id: string; event_id: string }>(
        `SELECT id, event_id FROM ${outbox.table} WHERE id >= $1 AND starts_with(event_id, $2) ORDER BY id LIMIT 1`,
        [this.oldestRow, kind.prefix],
      );
      this.oldestRow = oldest?.id ?? this.oldestRow;
      this.finished = oldest ? Number(oldest.event_id.slice(kind.prefix.length)) : this.published;
      return this.published - this.finished > most;
    });
  }

  /** Halves the records until each part fits into one event. `first` is the number of the first record. */
  private pack<Item>(records: Item[], wrap: Wrap<Item>, first: number): OutboxRow[] {
    const data = records.length <= EVENT_RECORDS && JSON.stringify(wrap(records));
    if (data && (data.length <= EVENT_CHARACTERS || records.length === 1)) {
      return [{ event_id: this.kind.prefix + first, type: this.kind.type, data }];
    }
    const half = Math.floor(records.length / 2);
    return [...this.pack(records.slice(0, half), wrap, first), ...this.pack(records.slice(half), wrap, first + half)];
  }
}
