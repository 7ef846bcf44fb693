import type { ConsumerConfig } from '@nats-io/jetstream';
import { millis } from '@nats-io/transport-node';
import { type Bus, jetStreamPrefix } from '../../../shared/nats/connection.js';
import type { TopologyKeeper } from '../../../shared/nats/topology.js';
import { type Retrier, runLoop } from '../../../shared/runtime/loop.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import type { Recovery } from '../recovery/recovery.js';
import { answer, type Delivery } from './delivery.js';
import { Puller } from './puller.js';
import { Retries } from './retries.js';
import { StreamBatches } from './stream-batches.js';
import { maxAttemptsOf } from './write-batch.js';

const WATCH_MS = 2000;
const AWAIT_CONSUMER_MS = 50;

/** Feeds a writer from the stream and from the retries. While PostgreSQL is unavailable it pulls nothing more. */
export class Intake {
  private readonly puller: Puller;
  /** The consumer's settings as last seen, with any edit by an operator. */
  private config: ConsumerConfig | undefined;
  private readonly batches: StreamBatches;
  private readonly retries = new Retries();
  private keepAlive: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly recovery: Recovery,
  ) {
    this.puller = new Puller(jetStreamPrefix(context.settings));
    this.batches = new StreamBatches(context.log, bus, recovery);
  }

  /** Starts the work, and returns the state of the watch on the consumer. */
  start(topology: TopologyKeeper): Retrier {
    this.bus.onConnection((connection) => this.puller.attach(connection));
    this.holdMessages();
    this.context.defer(() => clearTimeout(this.keepAlive));
    this.context.defer(async () => {
      await this.puller.finish();
      await this.takeMessages();
      await this.batches.finish();
    });
    runLoop(this.context, 'taking events', () => this.pass());
    return runLoop(this.context, 'watching the consumer', async () => {
      const { consumer } = await topology.ensure();
      this.config = consumer.config;
      await this.recovery.checkpoint(consumer);
      return WATCH_MS;
    });
  }

  private async pass(): Promise<number> {
    // Until the consumer has been seen, an operator's higher limit is unknown, so no attempt is the last.
    const maxAttempts = this.config ? maxAttemptsOf(this.config) : Infinity;
    await this.recovery.run((recovered) => this.retries.work(recovered, maxAttempts));
    this.pull();
    await this.puller.wait(this.config ? this.retries.dueIn : AWAIT_CONSUMER_MS);
    await this.takeMessages();
    return 0;
  }

  private pull(): void {
    const connection = this.bus.current;
    const hasRoom = this.puller.buffer.length === 0 && !this.context.stopping.aborted;
    if (connection && this.config && hasRoom) this.puller.pull(connection, this.config);
  }

  private async takeMessages(): Promise<void> {
    const messages = this.puller.take();
    // The next batch travels while this one is worked on.
    this.pull();
    if (this.config && messages.length > 0) await this.batches.add(messages, this.config);
  }

  /** Tells JetStream, well within each `ack_wait`, that messages which have been here since last time are not lost. */
  private holdMessages(oldest?: Delivery): void {
    const held = [...this.batches.unacknowledged, this.puller.buffer].flat();
    if (oldest === held[0]) answer(this.bus.current, held, 'working');
    const interval = Math.min(millis(this.config?.ack_wait ?? 0) / 4, 2500) || 250;
    this.keepAlive = setTimeout(() => this.holdMessages(held[0]), interval);
  }
}
