import { randomUUID } from 'node:crypto';
import type { Database, Statement } from '../../../shared/postgres/client/database.js';
import type { FamilyScope, Recipient } from './family-scope.js';
import { PerRecipientQueue } from './per-recipient-queue.js';
import { type BatchLimits, MAX_WAIT_MS, QueryBatcher } from './query-batcher.js';

/** The most rows that a batch reads for one recipient. A larger inbox is read by a statement of its own. */
export const MAX_BATCHED_ROWS = 2000;

// Reading a million rows that are not in memory can take this long.
const LARGE_READ_DEADLINE_MS = 30_000;

/** Reads for one recipient. `request` is the statement's JSON parameter, if it has one. */
export type Read<Row> = (recipient: Recipient, request?: string) => Promise<Row>;

/** Runs the statements whose work grows with the inbox, so that a large inbox holds up nobody else. */
export class InboxReader {
  private readonly largeReads: PerRecipientQueue;

  /** `concurrency` is how many large inboxes are read at a time. */
  constructor(
    private readonly database: Database,
    private readonly scope: FamilyScope,
    concurrency: number,
  ) {
    this.largeReads = new PerRecipientQueue({ concurrency, maxWaitMs: MAX_WAIT_MS });
  }

  /**
   * Reads in a batch first. If the statement answers that the inbox is `large`, it runs again for that recipient alone,
   * with no limit. Its parameters are the kind, the visible categories, the recipients, the limit and any requests.
   */
  batched<Row extends { large: boolean | null }>(statement: Statement, limits: BatchLimits): Read<Row> {
    type Asked = { recipient: Recipient; request: string | undefined };
    const valuesOf = (batch: Asked[], maxRows: number | null): unknown[] => {
      const values = [this.scope.kind, this.scope.visible, batch.map((asked) => asked.recipient.id), maxRows];
      return batch[0]?.request ? [...values, batch.map((asked) => asked.request)] : values;
    };
    const batcher = new QueryBatcher(limits, (batch: Asked[]) =>
      this.database.query<Row>(statement, valuesOf(batch, MAX_BATCHED_ROWS)),
    );
    const readAlone = async (asked: Asked): Promise<Row> => {
      const options = { deadlineMs: LARGE_READ_DEADLINE_MS };
      const [row] = await this.database.query<Row>(statement, valuesOf([asked], null), options);
      return row as Row;
    };
    const statementKey = randomUUID();

    return async (recipient, request) => {
      const asked = { recipient, request };
      const row = await batcher.ask(asked);
      if (!row.large) return row;
      // Equal requests may share this result, so each gets a copy.
      return { ...(await this.largeReads.run(recipient.id, () => readAlone(asked), `${statementKey} ${request}`)) };
    };
  }
}
