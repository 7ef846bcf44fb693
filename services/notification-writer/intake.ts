import type { ConsumerConfig } from '@nats-io/jetstream';
import { millis } from '@nats-io/transport-node';
import type { Bus } from '../../shared/bus/connection.js';
import type { TopologyKeeper } from '../../shared/bus/topology.js';
import type { Database } from '../../shared/database/database.js';
import { type Retrier, runLoop } from '../../shared/runtime/loop.js';
import type { ServiceContext } from '../../shared/runtime/service.js';
import { answer, type Delivery } from './delivery.js';
import { Puller } from './puller.js';
import { toAttempt } from './retry-attempt.js';
import { claimRetries, type Retry } from './sql/claim-retries.js';
import { StreamLane } from './stream-lane.js';
import type { Writer } from './writer.js';

const WATCH_MS = 2000;
const RETRY_POLL_MS = 500;
const RETRY_SLICE_MS = 100;
const RETRY_BATCH = 500;

/** Feeds a writer from the stream and from the retries. While PostgreSQL is away it pulls nothing more. */
export class Intake {
  private readonly puller = new Puller();
  /** The consumer's settings as last seen, with any edit by an operator. */
  private config: ConsumerConfig | undefined;
  private readonly lane: StreamLane;
  private retries: Retry[] = [];
  private retriesDueAt = 0;
  private keepAlive: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly database: Database,
    private readonly writer: Writer,
  ) {
    this.lane = new StreamLane(context, bus, database, writer);
  }

  /** Starts the work, and returns the state of the watch on the consumer. */
  start(topology: TopologyKeeper): Retrier {
    this.bus.onConnection((connection) => this.puller.attach(connection));
    this.holdMessages();
    this.context.defer(() => clearTimeout(this.keepAlive));
    this.context.defer(async () => {
      await this.puller.finish();
      await this.takeMessages();
      await this.lane.finish();
    });
    runLoop(this.context, 'taking events', () => this.pass());
    return runLoop(this.context, 'watching the consumer', async () => {
      this.config = (await topology.ensure(this.bus.require())).consumer.config;
      return WATCH_MS;
    });
  }

  private get maxDeliver(): number {
    const limit = this.config?.max_deliver ?? -1;
    return limit > 0 ? limit : Infinity;
  }

  private async pass(): Promise<number> {
    await this.settleRetries();
    this.pull();
    await this.puller.wait(this.config ? Math.max(this.retriesDueAt - performance.now(), 0) : 50);
    await this.takeMessages();
    return 0;
  }

  private pull(): void {
    const connection = this.bus.current;
    const room = this.puller.buffer.length === 0 && !this.context.stopping.aborted;
    if (connection && this.config && room) this.puller.pull(connection, this.config);
  }

  private async takeMessages(): Promise<void> {
    const messages = this.puller.take();
    // The next batch travels while this one is worked on.
    this.pull();
    if (messages.length > 0) await this.lane.add(messages, this.maxDeliver);
  }

  /** Takes a slice of time at most, so that a flood of bad events leaves room for the good ones. */
  private async settleRetries(): Promise<void> {
    const start = performance.now();
    while (performance.now() >= this.retriesDueAt && performance.now() - start < RETRY_SLICE_MS) {
      if (this.retries.length === 0) this.retries = await claimRetries(this.database, RETRY_BATCH);
      if (this.retries.length === 0) this.retriesDueAt = performance.now() + RETRY_POLL_MS;
      await this.writer.write(this.retries.map(toAttempt), this.maxDeliver);
      this.retries = [];
    }
  }

  /** Tells JetStream, well within each `ack_wait`, that the messages which have been here since last time are in hand. */
  private holdMessages(oldest?: Delivery): void {
    const held = [...this.lane.inHand, this.puller.buffer].flat();
    if (oldest === held[0]) answer(this.bus.current, held, 'working');
    const interval = Math.min(millis(this.config?.ack_wait ?? 0) / 4, 2500) || 250;
    this.keepAlive = setTimeout(() => this.holdMessages(held[0]), interval);
  }
}
