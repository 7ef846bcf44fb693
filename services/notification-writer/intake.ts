import type { ConsumerConfig } from '@nats-io/jetstream';
import { type Msg, millis } from '@nats-io/transport-node';
import type { Bus } from '../../shared/bus/connection.js';
import { ensureTopology } from '../../shared/bus/topology.js';
import type { Database } from '../../shared/database/database.js';
import { type OutageLog, runLoop } from '../../shared/runtime/loop.js';
import type { ServiceContext } from '../../shared/runtime/service.js';
import { Puller } from './puller.js';
import { settleRetries } from './retry-lane.js';
import { claimRetries, type Retry } from './sql/claim-retries.js';
import { answer, settleMessages } from './stream-lane.js';
import type { Writer } from './writer.js';

const WATCH_MS = 2000;
const RETRY_POLL_MS = 500;
const RETRY_SLICE_MS = 100;
const RETRY_BATCH = 500;
const WORKING = Buffer.from('+WPI');

/**
 * Feeds a writer from the stream and from the retries, one batch at a time, so that a crash has one batch to blame.
 * A batch stays in hand until it is settled: while PostgreSQL is away nothing more is pulled and no delivery is used up.
 */
export class Intake {
  private readonly puller = new Puller();
  /** The consumer's settings as last seen, with any edit by an operator. */
  private config: ConsumerConfig | undefined;
  private messages: Msg[] = [];
  private retries: Retry[] = [];
  private retriesDueAt = 0;
  private keepAlive: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly database: Database,
    private readonly writer: Writer,
  ) {}

  /** Starts the work, and returns the state of the watch on the consumer. */
  start(streamReplicas: number): OutageLog {
    this.bus.onConnection((connection) => this.puller.attach(connection));
    this.holdMessages();
    this.context.defer(() => clearTimeout(this.keepAlive));
    this.context.defer(async () => {
      await this.puller.detach();
      this.messages.push(...this.puller.take());
      await this.settleMessages();
    });
    runLoop(this.context, 'writing', () => this.pass());
    return runLoop(this.context, 'watching the consumer', async () => {
      this.config = (await ensureTopology(this.bus.require(), streamReplicas)).consumer.config;
      return WATCH_MS;
    });
  }

  private get maxDeliver(): number {
    const limit = this.config?.max_deliver ?? -1;
    return limit > 0 ? limit : Infinity;
  }

  private async pass(): Promise<number> {
    await this.settleMessages();
    await this.settleRetries();
    this.pull();
    await this.puller.wait(this.config ? Math.max(this.retriesDueAt - performance.now(), 0) : 50);
    this.messages = this.puller.take();
    // The next batch travels while this one is written.
    this.pull();
    return 0;
  }

  private pull(): void {
    const connection = this.bus.current;
    const room = this.puller.buffer.length === 0 && !this.context.stopping.aborted;
    if (connection && this.config && room) this.puller.pull(connection, this.config);
  }

  private async settleMessages(): Promise<void> {
    if (this.messages.length > 0) await settleMessages(this.database, this.writer, this.messages, this.maxDeliver);
    this.messages = [];
  }

  /** Takes a slice of time at most, so that a flood of bad events leaves room for the good ones. */
  private async settleRetries(): Promise<void> {
    const start = performance.now();
    while (performance.now() >= this.retriesDueAt && performance.now() - start < RETRY_SLICE_MS) {
      if (this.retries.length === 0) this.retries = await claimRetries(this.database, RETRY_BATCH);
      if (this.retries.length === 0) this.retriesDueAt = performance.now() + RETRY_POLL_MS;
      await settleRetries(this.writer, this.retries, this.maxDeliver);
      this.retries = [];
    }
  }

  /** Tells JetStream, well within each `ack_wait`, that the messages which have been here since last time are in hand. */
  private holdMessages(oldest?: Msg): void {
    const held = [...this.messages, ...this.puller.buffer];
    if (oldest === held[0] && this.bus.current) for (const message of held) answer(message, WORKING);
    const interval = Math.min(millis(this.config?.ack_wait ?? 0) / 4, 2500) || 250;
    this.keepAlive = setTimeout(() => this.holdMessages(held[0]), interval);
  }
}
