import type { Bus } from '../../../shared/bus/connection.js';
import type { Queryable } from '../../../shared/delivery/queryable.js';
import type { Logger } from '../../../shared/runtime/log.js';
import { sendReceipts } from '../sql/send-receipts.js';
import type { Writer } from '../writer.js';
import { answer, type Delivery } from './delivery.js';
import { readBatch } from './read-batch.js';

/**
 * Gives batches from the stream to the writer, then sends the relays their receipts and acknowledges the messages.
 * No message is ever refused: one that fails waits in PostgreSQL for its retries, where it cannot hold up the consumer,
 * and while PostgreSQL is unavailable a batch stays unacknowledged.
 */
export class StreamBatches {
  /** The oldest first. */
  readonly unacknowledged = new Set<Delivery[]>();
  private latest: Promise<void> | undefined;

  constructor(
    private readonly log: Logger,
    private readonly bus: Bus,
    private readonly database: Queryable,
    private readonly writer: Writer,
  ) {}

  /** Starts on a batch, and returns when there is room for the next. */
  async add(messages: Delivery[], maxAttempts: number): Promise<void> {
    const previous = this.latest;
    this.unacknowledged.add(messages);
    const started = this.start(messages, maxAttempts);
    this.latest = started
      .then(({ acknowledged }) => acknowledged)
      .catch((err) => this.log.warn({ err }, 'a batch was left unfinished, and will be delivered again'))
      .finally(() => this.unacknowledged.delete(messages));
    await Promise.allSettled([started, previous]);
  }

  /** Waits for the batches that are not acknowledged yet. */
  async finish(): Promise<void> {
    await this.latest;
  }

  private async start(messages: Delivery[], maxAttempts: number): Promise<{ acknowledged: Promise<void> }> {
    const { attempts, suspects, origins } = await readBatch(this.database, messages, maxAttempts);
    // Before any entry runs that could kill this writer too.
    await this.writer.recordFailures(suspects);
    const { finished } = await this.writer.start(attempts, maxAttempts);
    const acknowledged = finished.then(async () => {
      await sendReceipts(this.database, origins);
      answer(this.bus.current, messages, 'ack');
    });
    return { acknowledged };
  }
}
