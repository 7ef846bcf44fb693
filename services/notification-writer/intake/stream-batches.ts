import type { ConsumerConfig } from '@nats-io/jetstream';
import type { Bus } from '../../../shared/nats/connection.js';
import type { Logger } from '../../../shared/runtime/log.js';
import type { Recovery } from '../recovery/recovery.js';
import { answer, type Delivery } from './delivery.js';
import { writeBatch } from './write-batch.js';

/**
 * Has batches from the stream written, and then acknowledges them. No message is ever refused: one that fails waits in
 * PostgreSQL for its retries, where it cannot hold up the consumer, and while PostgreSQL is unavailable a batch stays
 * unacknowledged.
 */
export class StreamBatches {
  /** The oldest first. */
  readonly unacknowledged = new Set<Delivery[]>();
  private latest: Promise<void> | undefined;

  constructor(
    private readonly log: Logger,
    private readonly bus: Bus,
    private readonly recovery: Recovery,
  ) {}

  /** Starts on a batch, and returns when there is room for the next. */
  async add(messages: Delivery[], config: ConsumerConfig): Promise<void> {
    const previous = this.latest;
    this.unacknowledged.add(messages);
    await new Promise<void>((onStarted) => {
      this.latest = this.write(messages, config, onStarted)
        .catch((err) => this.log.warn({ err }, 'a batch was left unfinished, and will be delivered again'))
        .finally(() => {
          this.unacknowledged.delete(messages);
          onStarted();
        });
    });
    await previous;
  }

  /** Waits for the batches that are not acknowledged yet. */
  async finish(): Promise<void> {
    await this.latest;
  }

  private async write(messages: Delivery[], config: ConsumerConfig, onStarted: () => void): Promise<void> {
    await this.recovery.run(async ({ database, writer, withoutUndone }) => {
      const { finished } = await writeBatch(database, writer, await withoutUndone(messages), config);
      onStarted();
      await finished;
    });
    answer(this.bus.current, messages, 'ack');
  }
}
