import { randomUUID } from 'node:crypto';
import type { StreamInfo } from '@nats-io/jetstream';
import type { TopologyKeeper } from '../../shared/bus/topology.js';
import { type Backlog, measureBacklog } from '../../shared/database/outbox.js';
import { Forwarder } from './forwarder.js';
import { type Position, PositionTracker } from './position.js';
import { Ration } from './ration.js';
import type { RelayParts } from './relay-parts.js';
import { renewLease } from './sql/renew-lease.js';
import { REQUEUE_LIMIT, requeueLost } from './sql/requeue-lost.js';
import { Unconfirmed } from './unconfirmed.js';

const LEASE_SECONDS = 5;
const REVIEW_MS = 1000;
const RELEASE_MS = 50;
const PARK_AFTER_MS = 1000;
const POLL_MS = { busy: 4, idle: 250 };

/**
 * Relays one outbox. One replica at a time holds its lease, which keeps events in order and spares the rows a lease
 * each. Two that both believe they hold it do no harm: a repeated message changes nothing.
 */
export class Relay {
  private readonly holder = randomUUID();
  private readonly unconfirmed: Unconfirmed;
  private readonly forwarder: Forwarder;
  private tracker = new PositionTracker();
  private readonly measuring = new Ration(0.005);
  private backlog: Backlog | undefined;
  /** Set while this replica holds the lease. */
  private lease: { stream: StreamInfo; outboxes: number } | undefined;
  /** The stream that every parked row is known to belong to. */
  private verifiedStream: string | undefined;
  private readonly due = { review: 0, release: 0 };
  private activeAt = 0;

  constructor(
    private readonly parts: RelayParts,
    private readonly topology: TopologyKeeper,
  ) {
    this.unconfirmed = new Unconfirmed(parts.database, parts.outbox);
    this.forwarder = new Forwarder(parts, this.unconfirmed);
  }

  /** One turn of the work. It returns the milliseconds to rest. */
  async pass(): Promise<number> {
    if (performance.now() >= this.due.review) await this.review();
    if (!this.lease) return REVIEW_MS;
    if (this.unconfirmed.rows > 0 && performance.now() >= this.due.release) {
      await this.unconfirmed.release();
      this.due.release = performance.now() + RELEASE_MS;
    }
    const forwarded = await this.forwarder.forward(this.parts.bus.require(), this.lease.stream, this.lease.outboxes);
    if (forwarded > 0) this.activeAt = performance.now();
    // A small batch means that the relay has caught up, and a short rest lets the next one grow.
    if (forwarded >= 100) return 0;
    const longest = this.unconfirmed.inFlight.size > 0 ? RELEASE_MS : POLL_MS.idle;
    return Math.min(POLL_MS.busy + (performance.now() - this.activeAt) / 10, longest);
  }

  /** Steps down if this replica is relaying, so that another goes on at once. */
  async handOver(): Promise<void> {
    if (this.lease) await this.stepDown();
  }

  /** Writes down what is in flight, and gives up the lease. */
  private async stepDown(): Promise<void> {
    await this.unconfirmed.release();
    await this.unconfirmed.park(0);
    await this.report(0);
  }

  /** Looks at the broker, renews the lease, and finds what was lost. */
  private async review(): Promise<void> {
    const held = this.lease !== undefined;
    this.lease = undefined;
    // Writers hold their messages through an outage, so its length says nothing about them.
    if (!held) this.tracker = new PositionTracker();
    const { stream, position } = await this.inspectBroker();
    const outboxes = await this.report(LEASE_SECONDS, stream);
    if (outboxes === undefined) {
      await this.unconfirmed.park(0);
    } else {
      if (!held) {
        this.parts.context.log.info({ outbox: this.parts.outbox.name }, 'relaying');
        this.verifiedStream = undefined;
        await this.recount();
      }
      // In this order: a writer sends its receipt before it acknowledges, so a passed row that is still here is lost.
      await this.unconfirmed.release();
      await this.unconfirmed.park(position.streamCreated === this.verifiedStream ? PARK_AFTER_MS : 0);
      if (this.unconfirmed.rows > this.unconfirmed.inFlight.size) await this.requeue(position);
      else this.verifiedStream = position.streamCreated;
      this.lease = { stream, outboxes };
    }
    this.due.review = performance.now() + REVIEW_MS;
  }

  private async inspectBroker(): Promise<{ stream: StreamInfo; position: Position }> {
    try {
      const topology = await this.topology.ensure(this.parts.bus.require());
      return { stream: topology.stream, position: this.tracker.observe(topology) };
    } catch (error) {
      // A replica that cannot reach the broker still reports the backlog, and leaves the lease to one that can.
      await this.stepDown();
      throw error;
    }
  }

  private async report(seconds: number, stream?: StreamInfo): Promise<number | undefined> {
    const { database, outbox } = this.parts;
    const backlog = this.backlog && !this.measuring.due ? this.backlog : await this.recount();
    const streamOldestAt = stream && (stream.state.messages > 0 ? stream.state.first_ts : 'now');
    return renewLease(database, { outbox, holder: this.holder, seconds, backlog, streamOldestAt });
  }

  private async recount(): Promise<Backlog> {
    this.backlog = await this.measuring.run(() => measureBacklog(this.parts.outbox), 30_000);
    this.unconfirmed.recount(this.backlog);
    return this.backlog;
  }

  private async requeue(position: Position): Promise<void> {
    const { context, outbox, metrics } = this.parts;
    const lost = await requeueLost(outbox, position, position.streamCreated !== this.verifiedStream);
    if (lost.gone + lost.passed < REQUEUE_LIMIT) this.verifiedStream = position.streamCreated;
    if (lost.gone + lost.passed === 0) return;
    for (const [cause, rows] of Object.entries(lost)) metrics.republished.inc({ cause }, rows);
    context.log.warn(lost, 'the broker lost events');
    this.forwarder.rewind();
    await this.recount();
  }
}
