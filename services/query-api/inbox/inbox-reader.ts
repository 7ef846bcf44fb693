import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Database, Statement } from '../../../shared/postgres/client/database.js';
import { type FamilyScope, type Recipient, scopeValues } from './family-scope.js';
import { PerRecipientQueue } from './per-recipient-queue.js';
import { type BatchLimits, MAX_WAIT_MS, QueryBatcher } from './query-batcher.js';

/** The most rows that a batch reads for one recipient. A larger inbox is read by a statement of its own. */
export const MAX_BATCHED_ROWS = 2000;

/** An inbox of more rows than this is huge. Huge ones queue apart, so that they hold up no inbox that is merely large. */
export const MAX_LARGE_ROWS = 10_000;

/** For this long a huge inbox goes straight to its queue. It only saves work: any queue gives the same answer. */
const KNOWN_HUGE = { ttl: 60_000, max: 1000 };

// Reading a million rows that are not in memory can take this long.
const LARGE_READ_DEADLINE_MS = 30_000;

/** Reads for one recipient. `request` is the statement's JSON parameter, if it has one. */
export type Read<Row> = (recipient: Recipient, request?: string) => Promise<Row>;

/** Runs the statements whose work grows with the inbox, so that a large inbox holds up nobody else. */
export class InboxReader {
  private readonly largeReads: PerRecipientQueue;
  private readonly hugeReads: PerRecipientQueue;

  /** `concurrency` is how many large inboxes are read at a time, and how many huge ones. */
  constructor(
    private readonly database: Database,
    private readonly scope: FamilyScope,
    concurrency: number,
  ) {
    this.largeReads = new PerRecipientQueue({ concurrency, maxWaitMs: MAX_WAIT_MS });
    this.hugeReads = new PerRecipientQueue({ concurrency, maxWaitMs: MAX_WAIT_MS });
  }

  /**
   * Reads in a batch first. If the statement answers that the inbox is `large`, it runs again for that recipient alone,
   * with a higher limit and then with none. Its parameters are those of `scopeValues`, the limit and any requests.
   */
  batched<Row extends { large: boolean | null }>(statement: Statement, limits: BatchLimits): Read<Row> {
    type Asked = { recipient: Recipient; request: string | undefined };
    const valuesOf = (batch: Asked[], maxRows: number | null): unknown[] => {
      const values = [...scopeValues(this.scope, batch), maxRows];
      return batch[0]?.request ? [...values, batch.map((asked) => asked.request)] : values;
    };
    const batcher = new QueryBatcher(limits, (batch: Asked[]) =>
      this.database.query<Row>(statement, valuesOf(batch, MAX_BATCHED_ROWS)),
    );
    const statementKey = randomUUID();
    const readAlone = async (asked: Asked, queue: PerRecipientQueue, maxRows: number | null): Promise<Row> => {
      const { recipient, request } = asked;
      const read = (): Promise<Row[]> =>
        this.database.query<Row>(statement, valuesOf([asked], maxRows), { deadlineMs: LARGE_READ_DEADLINE_MS });
      const [row] = await queue.run(recipient.id, read, JSON.stringify([statementKey, recipient.heldTo, request]));
      // Equal requests may share this result, so each gets a copy.
      return { ...(row as Row) };
    };
    const knownHuge = new LRUCache<string, true>(KNOWN_HUGE);

    return async (recipient, request) => {
      const asked = { recipient, request };
      if (!knownHuge.has(recipient.id)) {
        let row = await batcher.ask(asked);
        if (row.large) row = await readAlone(asked, this.largeReads, MAX_LARGE_ROWS);
        if (!row.large) return row;
        knownHuge.set(recipient.id, true);
      }
      return readAlone(asked, this.hugeReads, null);
    };
  }
}
