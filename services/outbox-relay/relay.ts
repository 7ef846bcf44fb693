import type { StreamInfo } from '@nats-io/jetstream';
import type { Topology } from '../../shared/nats/topology.js';
import { type Backlog, measureBacklog, openOutbox } from '../../shared/outbox/outbox.js';
import { findRows, type RowName } from '../../shared/outbox/surviving-rows.js';
import { renewalMs } from '../../shared/runtime/time.js';
import { DutyCycle } from './duty-cycle.js';
import { BUSY_BATCH, Forwarder } from './forwarder.js';
import { CloneDetector, forgetEarlierIds, locate, recordLocation, renewIdentity } from './identity.js';
import { type Heartbeat, Lease, type LeaseRow } from './lease.js';
import type { RelayParts } from './relay-parts.js';
import { REQUEUE_LIMIT, readWrittenSeq, requeueLost } from './sql/marks.js';
import { holdsLease, type RelayState, type StreamShare } from './state.js';
import { type InFlight, Unconfirmed } from './unconfirmed.js';

const RECEIPTS_MS = 50;
const MARK_AFTER_MS = 1000;
/** For a row that is only queued for a busy writer. Well within the stream's duplicate window. */
const MARK_QUEUED_AFTER_MS = 5000;
const POLL_MS = { busy: 4, idle: 250 };
/** So many rows may be unconfirmed only because their receipts are on the way. More are queued for the writer. */
const ROWS_AWAITING_RECEIPTS = 1000;
/** Faster than any writer, so that the queue outlasts the relay's rest. */
const WRITTEN_ROWS_PER_MS = 50;
/** An empty outbox whose relay has been silent for this long is given no share of the stream. */
const SHARE_KEPT_MS = 60_000;

/**
 * Relays one outbox. One replica at a time holds its lease, which keeps events in order and spares the rows a lease
 * each. Two that both believe they hold it do no harm: a repeated message changes nothing.
 */
export class Relay {
  /** What it is doing. */
  state: RelayState = { name: 'disconnected' };
  /** Set once the outbox has another id. A new `Relay` must take this one's place. */
  obsolete = false;
  private readonly lease: Lease;
  private readonly checkMs: number;
  private readonly unconfirmed: Unconfirmed;
  private readonly forwarder: Forwarder;
  private readonly clones = new CloneDetector();
  private readonly measuring = new DutyCycle(0.005, 30_000);
  private readonly dueAt = { check: 0, receipts: 0, forward: 0 };
  private backlog: Backlog | undefined;
  private forwardedAt = 0;

  constructor(private readonly parts: RelayParts) {
    this.lease = new Lease(parts.database, parts.context.settings.get('LEASE_SECONDS'));
    this.checkMs = renewalMs(this.lease.seconds);
    this.unconfirmed = new Unconfirmed(parts.database, parts.outbox);
    this.forwarder = new Forwarder(parts, this.unconfirmed);
  }

  /** One step of the work. It returns the milliseconds to rest. */
  async step(): Promise<number> {
    if (performance.now() >= this.dueAt.check) {
      const previous = this.state;
      // A check that throws leaves this state behind.
      this.state = { name: 'disconnected' };
      this.state = await this.check(previous);
      this.dueAt.check = performance.now() + this.checkMs;
    }
    if (!holdsLease(this.state)) return this.checkMs;
    if (this.unconfirmed.rows > 0 && performance.now() >= this.dueAt.receipts) {
      await this.unconfirmed.applyReceipts();
      this.dueAt.receipts = performance.now() + RECEIPTS_MS;
    }
    if (performance.now() >= this.dueAt.forward) {
      const restMs = await this.forward(this.state);
      this.dueAt.forward = performance.now() + restMs;
    }
    const receiptsAt = this.unconfirmed.rows > 0 ? this.dueAt.receipts : Infinity;
    return Math.ceil(Math.min(this.dueAt.forward, receiptsAt) - performance.now());
  }

  /** Steps down if this replica holds the lease, so that another goes on at once. */
  async handOver(): Promise<void> {
    if (holdsLease(this.state)) await this.stepDown();
  }

  /** Tells a writer which of these rows have not been undone with Belfry's database, if they are of this outbox. */
  async findSurvivingRows(outboxId: string, rows: RowName[]): Promise<string[] | undefined> {
    const { database, schema, id } = this.parts.outbox;
    if (outboxId !== id) return undefined;
    const { shares_server } = await locate(this.parts.database, await openOutbox(database, schema));
    // Only Belfry's database has moved to a copy of the server, so a row that is gone was delivered before that.
    return shares_server ? findRows(database, schema, rows) : rows.map((row) => row.uid);
  }

  /** Forwards one batch. It returns the milliseconds until the next. */
  private async forward(share: StreamShare): Promise<number> {
    const forwarded = await this.forwarder.forward(share);
    // Only receipts make room.
    if (forwarded === 'full') return RECEIPTS_MS;
    if (forwarded > 0) this.forwardedAt = performance.now();
    if (forwarded >= BUSY_BATCH) return 0;
    // A short rest lets the next batch grow. It can be longer while a new row would only join the writer's queue.
    const idleMs = performance.now() - this.forwardedAt;
    const queueMs = Math.max(this.unconfirmed.rows - ROWS_AWAITING_RECEIPTS, 0) / WRITTEN_ROWS_PER_MS;
    return Math.min(POLL_MS.busy + idleMs / 50 + queueMs, POLL_MS.idle);
  }

  /** Looks at the outbox and the broker, renews the lease, and returns the next state. */
  private async check(previous: RelayState): Promise<RelayState> {
    const { database, schema, id } = this.parts.outbox;
    const outbox = await openOutbox(database, schema);
    if (outbox.id !== id) {
      if (holdsLease(previous)) await this.stepDown();
      this.obsolete = true;
      return { name: 'disconnected' };
    }
    const takingOver = !holdsLease(previous) || outbox.server !== this.parts.outbox.server;
    this.parts.outbox = outbox;

    const topology = await this.inspectBroker();
    const { stream } = topology;
    const held = await this.lease.renew(await this.heartbeat(stream));
    const leases = await this.lease.readAll();
    const own = leases.find((row) => row.outbox_id === id);
    if (!held || !own) return this.standBy(own);

    if (takingOver) await this.takeOver();
    const others = leases.filter((row) => row !== own);
    await forgetEarlierIds(this.parts, own, others);
    const sameStream = !takingOver && previous.name === 'relaying' && previous.stream.created === stream.created;
    const reconciled = await this.findLostRows(topology, sameStream);
    const activeSince = own.heartbeat_at.getTime() - SHARE_KEPT_MS;
    const active = others.filter((row) => row.backlog > 0 || row.heartbeat_at.getTime() > activeSince);
    return { name: reconciled ? 'relaying' : 'reconciling', stream, outboxes: active.length + 1 };
  }

  private async standBy(lease: LeaseRow | undefined): Promise<RelayState> {
    await this.unconfirmed.markOlderThan(0);
    if (this.clones.isClone(this.parts.outbox, lease)) await renewIdentity(this.parts);
    return { name: 'standby' };
  }

  private async takeOver(): Promise<void> {
    await recordLocation(this.parts);
    await this.recount();
    this.parts.context.log.info({ outbox: this.parts.outbox.name }, 'relaying');
  }

  /** Writes down what is in flight, and gives up the lease. */
  private async stepDown(): Promise<void> {
    await this.unconfirmed.applyReceipts();
    await this.unconfirmed.markOlderThan(0);
    await this.lease.release(await this.heartbeat());
  }

  private async inspectBroker(): Promise<Topology> {
    try {
      await this.parts.guard.admit();
      return await this.parts.topology.ensure();
    } catch (error) {
      // A replica that cannot reach the broker still reports the backlog, and leaves the lease to one that can.
      await this.stepDown();
      throw error;
    }
  }

  private async heartbeat(stream?: StreamInfo): Promise<Heartbeat> {
    // An earlier count may be repeated only if it found rows: "empty" tells others that all up to this moment has left.
    const backlog = this.backlog?.rows && !this.measuring.due ? this.backlog : await this.recount();
    const streamOldestAt = stream && (stream.state.messages > 0 ? stream.state.first_ts : 'now');
    return { outbox: this.parts.outbox, backlog, streamOldestAt };
  }

  private async recount(): Promise<Backlog> {
    this.backlog = await this.measuring.run(() => measureBacklog(this.parts.outbox));
    this.unconfirmed.recount(this.backlog);
    return this.backlog;
  }

  /** Requeues the rows that can no longer get an outcome. It returns whether all the others belong to this stream. */
  private async findLostRows({ stream, consumer }: Topology, sameStream: boolean): Promise<boolean> {
    const { context, database, outbox, metrics } = this.parts;
    // A writer saves its receipts with the checkpoint, so a row that is behind it and is left after them was lost.
    const writtenSeq = this.unconfirmed.rows > 0 ? await readWrittenSeq(database, consumer) : 0;
    await this.unconfirmed.applyReceipts();
    const queuedSince = performance.now() - MARK_QUEUED_AFTER_MS;
    const isQueued = ({ seq, publishedAt }: InFlight): boolean =>
      seq > writtenSeq && seq <= stream.state.last_seq && publishedAt > queuedSince;
    await this.unconfirmed.markOlderThan(sameStream ? MARK_AFTER_MS : 0, isQueued);
    if (!this.unconfirmed.anyMarked) return true;
    const { gone, passed } = await requeueLost(outbox, stream, { writtenSeq, anyStream: !sameStream });
    if (gone + passed > 0) {
      metrics.republished.inc({ cause: 'gone' }, gone);
      metrics.republished.inc({ cause: 'passed' }, passed);
      context.log.warn({ gone, passed }, 'the broker lost events');
      this.forwarder.restartFromOldest();
      await this.recount();
    }
    return sameStream || gone + passed < REQUEUE_LIMIT;
  }
}
