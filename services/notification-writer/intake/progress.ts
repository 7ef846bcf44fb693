import type { Bus } from '../../../shared/nats/connection.js';
import type { Origin } from '../../../shared/outbox/message-id.js';
import { pause, renewalMs } from '../../../shared/runtime/time.js';
import type { Checkpoint, Lease } from '../lease.js';

/** Small batches share a save. Each is a commit, and a new version of the row that every statement reads. */
const SAVE_MS = 50;
const ACK = Buffer.from('+ACK');

/** Messages that have been dealt with. */
export interface Done {
  /** Where the checkpoint stands with them. */
  seq: number;
  /** The outbox rows among them that have an outcome. */
  origins?: Origin[];
  /** The subjects that acknowledge them. */
  replies?: string[];
  /** How many deliveries the consumer had made with them. */
  deliveries?: number;
}

/**
 * Records what has been written, in the stream's order: the checkpoint and the relays' receipts in one statement, and
 * then the acknowledgements. So the consumer is ahead of the checkpoint only if the database has gone back in time.
 */
export class Progress {
  private checkpoint: Checkpoint;
  private unsaved: Done[] = [];
  /** Settles when all that was added has been written. */
  private written: Promise<void> = Promise.resolve();
  private readonly saving: Promise<void>;
  private failure: { error: unknown } | undefined;
  private idle = new AbortController();
  private closed = false;

  constructor(
    private readonly lease: Lease,
    private readonly bus: Bus,
    private readonly consumerCreated: string,
  ) {
    this.checkpoint = lease.takeover;
    this.saving = this.keepSaving().catch(this.fail);
  }

  /** Throws the error of a write or a save that has failed. Nothing after it is recorded. */
  throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }

  /** Takes messages whose write has begun. It returns when the earlier ones are written. */
  async add(done: Done, write?: Promise<void>): Promise<void> {
    const earlier = this.written;
    this.written = Promise.all([earlier, write]).then(() => {
      this.unsaved.push(done);
      this.idle.abort();
    });
    this.written.catch(this.fail);
    await earlier;
  }

  /** Waits until all that was added has been written. */
  allWritten(): Promise<void> {
    return this.written;
  }

  /** Saves what has been written so far, and stops renewing the lease. */
  async close(): Promise<void> {
    this.closed = true;
    this.idle.abort();
    await this.saving;
  }

  private readonly fail = (error: unknown): void => {
    this.failure ??= { error };
  };

  private async keepSaving(): Promise<void> {
    for (let isLast = false; !isLast; ) {
      isLast = this.closed;
      this.idle = new AbortController();
      await this.save(this.unsaved.splice(0));
      if (this.closed) continue;
      await pause(SAVE_MS);
      await pause(renewalMs(this.lease.seconds), this.idle.signal);
    }
  }

  private async save(batches: Done[]): Promise<void> {
    for (const { seq, deliveries = this.checkpoint.deliveries } of batches) {
      this.checkpoint = { consumerCreated: this.consumerCreated, seq, deliveries };
    }
    await this.lease.save(
      this.checkpoint,
      batches.flatMap(({ origins = [] }) => origins),
    );
    // If NATS is unavailable, the messages come again, and are acknowledged then.
    const connection = this.bus.current;
    for (const { replies = [] } of batches) for (const reply of replies) connection?.publish(reply, ACK);
  }
}
