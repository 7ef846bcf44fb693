import type { Database } from '../../shared/database/database.js';
import type { Backlog, Outbox } from '../../shared/database/outbox.js';
import { deleteRows } from './sql/delete-rows.js';
import { type Placement, parkRows } from './sql/park-rows.js';
import { deleteReceipts, RECEIPT_LIMIT, readReceipts } from './sql/receipts.js';

/** A row that was published a moment ago. */
export interface InFlight extends Placement {
  bytes: number;
  directory: boolean;
  publishedAt: number;
}

/**
 * The rows that are in the stream and have no outcome yet. Most are confirmed within milliseconds, so they are only
 * remembered here and never updated. The rest are parked: their place in the stream is written to the outbox. If the
 * relay dies, the next one publishes the rows in flight under the same message ids, which JetStream drops.
 */
export class Unconfirmed {
  readonly inFlight = new Map<number, InFlight>();
  private inFlightBytes = 0;
  private parked = { rows: 0, bytes: 0 };

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
  ) {}

  /** How many there are. */
  get rows(): number {
    return this.inFlight.size + this.parked.rows;
  }

  /** What they take in the stream. */
  get bytes(): number {
    return this.inFlightBytes + this.parked.bytes;
  }

  /** Replaces the running count of parked rows with a measured one. */
  recount(backlog: Backlog): void {
    this.parked = { rows: backlog.parked_rows, bytes: backlog.parked_bytes };
  }

  /** Remembers a row that JetStream has taken. */
  add(row: InFlight): void {
    this.inFlight.set(row.id, row);
    this.inFlightBytes += row.bytes;
  }

  /** Deletes every row that a writer has sent a receipt for. */
  async release(): Promise<void> {
    for (let more = true; more; ) {
      const receipts = await readReceipts(this.database, this.outbox.id);
      if (receipts.ids.length === 0) return;
      const deleted = await deleteRows(this.outbox, receipts.rowIds, receipts.rowUids);
      for (const id of deleted.ids) this.forget(id);
      this.parked.rows -= deleted.parked_rows;
      this.parked.bytes -= deleted.parked_bytes;
      await deleteReceipts(this.database, this.outbox.id, receipts.ids);
      more = receipts.ids.length === RECEIPT_LIMIT;
    }
  }

  /** Parks the rows that have been in flight for this long. */
  async park(afterMs: number): Promise<void> {
    const cutoff = performance.now() - afterMs;
    const rows = [...this.inFlight.values()].filter((row) => row.publishedAt <= cutoff);
    if (rows.length === 0) return;
    await parkRows(this.outbox, rows);
    for (const row of rows) {
      this.forget(row.id);
      this.parked.rows++;
      this.parked.bytes += row.bytes;
    }
  }

  private forget(id: number): void {
    this.inFlightBytes -= this.inFlight.get(id)?.bytes ?? 0;
    this.inFlight.delete(id);
  }
}
