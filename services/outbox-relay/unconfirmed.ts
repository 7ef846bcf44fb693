import type { Backlog, Outbox } from '../../shared/outbox/outbox.js';
import type { Database } from '../../shared/postgres/client/database.js';
import { markPublished, type Placement } from './sql/marks.js';
import { deleteReceipts, deleteRows, RECEIPT_LIMIT, readReceipts } from './sql/receipts.js';

/** A row that was published a moment ago. */
export interface InFlight extends Placement {
  bytes: number;
  changesDirectory: boolean;
  publishedAt: number;
}

/**
 * The rows that are in the stream and have no outcome yet. Most are confirmed within milliseconds, so they are only
 * remembered here and never updated. The rest are marked: their place in the stream is written to the outbox. If the
 * relay dies, the next one publishes the rows in flight under the same message ids, which JetStream drops.
 */
export class Unconfirmed {
  /** The rows that are not marked, by id. */
  readonly inFlight = new Map<number, InFlight>();
  private inFlightBytes = 0;
  private marked = { rows: 0, bytes: 0 };
  private confirmedAt = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
  ) {}

  /** How many there are. */
  get rows(): number {
    return this.inFlight.size + this.marked.rows;
  }

  /** What they take in the stream. */
  get bytes(): number {
    return this.inFlightBytes + this.marked.bytes;
  }

  /** Whether any of them is marked in the outbox. */
  get anyMarked(): boolean {
    return this.marked.rows > 0;
  }

  /** Replaces the running count of marked rows with a measured one. */
  recount(backlog: Backlog): void {
    this.marked = { rows: backlog.marked_rows, bytes: backlog.marked_bytes };
  }

  /** Remembers a row that JetStream has taken. */
  add(row: InFlight): void {
    this.inFlight.set(row.id, row);
    this.inFlightBytes += row.bytes;
  }

  /** Deletes every row that a writer has sent a receipt for. */
  async applyReceipts(): Promise<void> {
    for (;;) {
      const receipts = await readReceipts(this.database, this.outbox.id);
      if (receipts.ids.length === 0) return;
      const deleted = await deleteRows(this.outbox, receipts);
      for (const id of deleted.ids) this.forget(id);
      this.confirmedAt = performance.now();
      this.marked.rows -= deleted.marked_rows;
      this.marked.bytes -= deleted.marked_bytes;
      await deleteReceipts(this.database, this.outbox.id, receipts.ids);
      if (receipts.ids.length < RECEIPT_LIMIT) return;
    }
  }

  /**
   * Marks the rows that have been in flight for this long. While receipts keep coming, it spares those that are only
   * queued for the writer, since marking them would slow down a database that is behind already.
   */
  async markOlderThan(milliseconds: number, isQueued = (_row: InFlight): boolean => false): Promise<void> {
    const cutoff = performance.now() - milliseconds;
    const isWriting = this.confirmedAt > cutoff;
    const rows = [...this.inFlight.values()].filter(
      (row) => row.publishedAt <= cutoff && !(isWriting && isQueued(row)),
    );
    if (rows.length === 0) return;
    await markPublished(this.outbox, rows);
    for (const row of rows) {
      this.forget(row.id);
      this.marked.rows++;
      this.marked.bytes += row.bytes;
    }
  }

  private forget(id: number): void {
    this.inFlightBytes -= this.inFlight.get(id)?.bytes ?? 0;
    this.inFlight.delete(id);
  }
}
