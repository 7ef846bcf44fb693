import type { ConsumerInfo } from '@nats-io/jetstream';
import { isSystemType } from '../../../shared/catalog/interpret.js';
import { STREAM_NAME } from '../../../shared/contract/constants.js';
import type { Bus } from '../../../shared/nats/connection.js';
import { positionOf, type Topology, type TopologyKeeper } from '../../../shared/nats/topology.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import type { Lease } from '../lease.js';
import { Recovery } from '../recovery/recovery.js';
import { withoutOutcome } from '../sql/outcome.js';
import type { Writer } from '../writer.js';
import { type Done, Progress } from './progress.js';
import { Puller, readStream } from './puller.js';
import { type StreamAttempt, type StreamMessage, toAttempt } from './stream-message.js';
import { WaitingRoom } from './waiting-room.js';

const WATCH_MS = 2000;
/** For a consumer whose `max_deliver` is unlimited: a bad event must still end. */
const DEFAULT_MAX_ATTEMPTS = 5;
/** After so many writers have died at one place in the stream, an event there may be the cause. */
const DEATHS_BEFORE_SUSPICION = 2;
/** The two batches that a writer has in hand. */
const MAX_SUSPECTS = 4000;

/** What the intake works with. */
export interface IntakeParts {
  context: ServiceContext;
  database: Database;
  bus: Bus;
  topology: TopologyKeeper;
  createWriter(lease: Lease): Writer;
}

const isSystemEvent = ({ message }: StreamAttempt): boolean => isSystemType(message.type ?? '');

/**
 * Feeds the writer for as long as it holds the lease: every message of the stream in its order, and those of the
 * waiting room in between. Messages usually come from the consumer. Those that it gave to anyone else, as to a writer
 * that died, are read from the stream before any later one. Any error ends the intake, and the next one starts at the
 * checkpoint.
 */
export class Intake {
  private readonly writer: Writer;
  private readonly puller: Puller;
  private readonly progress: Progress;
  private readonly recovery: Recovery;
  private readonly waitingRoom: WaitingRoom;
  /** The last sequence that has been given to the writer. */
  private position: number;
  /** When the stream took the last message that has been pulled. */
  private lastStoredAt = 0;
  private suspectsLeft: number;
  private watchAt = performance.now() + WATCH_MS;

  constructor(
    private readonly parts: IntakeParts,
    private readonly lease: Lease,
    found: Topology,
  ) {
    const { consumerCreated, seq, deaths } = lease.takeover;
    const { consumer } = found;
    this.position = positionOf(consumer, consumerCreated, seq);
    this.suspectsLeft = deaths >= DEATHS_BEFORE_SUSPICION ? MAX_SUSPECTS : 0;
    this.writer = parts.createWriter(lease);
    this.puller = new Puller(parts.context, parts.bus, consumer);
    this.recovery = new Recovery(parts, lease, found);
    this.waitingRoom = new WaitingRoom(lease, parts.createWriter(lease));
    this.progress = new Progress(lease, parts.bus, consumer.created);
  }

  private get consumer(): ConsumerInfo {
    return this.puller.consumer;
  }

  /** How many attempts an event gets before it is a dead letter. */
  private get maxAttempts(): number {
    const { max_deliver = -1 } = this.consumer.config;
    return max_deliver > 0 ? max_deliver : DEFAULT_MAX_ATTEMPTS;
  }

  /** Deals with all that the consumer has delivered since the checkpoint. */
  async resume(): Promise<void> {
    await this.recovery.begin();
    await this.progress.add({ seq: this.position });
    await this.catchUp(this.consumer.delivered.stream_seq);
    await this.progress.add({ seq: this.position, deliveries: this.consumer.delivered.consumer_seq });
    await this.progress.allWritten();
    await this.recovery.finish();
    this.suspectsLeft = 0;
  }

  /** One step of the work. It returns false if the consumer has been replaced or has gone back, which takes a new intake. */
  async step(): Promise<boolean> {
    this.progress.throwIfFailed();
    if (this.waitingRoom.dueIn === 0)
      await this.waitingRoom.takeTurn(await this.readUpTo(), this.maxAttempts, this.progress.allWritten());
    await this.takePulled(this.waitingRoom.dueIn);
    if (performance.now() < this.watchAt) return true;

    const { consumer } = await this.parts.topology.ensure();
    if (consumer.created !== this.consumer.created || consumer.delivered.stream_seq < this.position) return false;
    this.puller.consumer = consumer;
    this.watchAt = performance.now() + WATCH_MS;
    // The newest messages may have gone to somebody else, and then no later one shows the gap.
    await this.takePulled(0);
    await this.catchUp(consumer.delivered.stream_seq);
    return true;
  }

  /** Writes what is here or on its way, once the service has been asked to stop. */
  async drain(): Promise<void> {
    while (this.puller.isBusy) await this.takePulled(WATCH_MS);
    await Promise.all([this.progress.allWritten(), this.waitingRoom.allWritten()]);
  }

  /** Records what has been written, and gives up the lease. */
  async close(): Promise<void> {
    this.puller.close();
    await this.progress.close();
    await this.lease.release();
  }

  /**
   * The time up to which the stream has been read; Infinity if it has no more. A waiting event takes its place in the
   * stream at its due time, so a reminder never overtakes the withdrawal that cancels it. NATS is asked each time, since
   * any write may have taken long.
   */
  private async readUpTo(): Promise<number> {
    const { consumers } = await this.parts.bus.manager();
    const { num_pending, delivered } = await consumers.info(STREAM_NAME, this.consumer.name);
    return num_pending === 0 && delivered.stream_seq <= this.position ? Infinity : this.lastStoredAt;
  }

  private async takePulled(waitMs: number): Promise<void> {
    const pulled = await this.puller.next(waitMs);
    const last = pulled.at(-1);
    if (!last) return;
    this.lastStoredAt = last.storedAt;
    const acks = { replies: this.puller.repliesFor(pulled), deliveries: last.consumerSeq };
    // A first delivery counts even if it is behind the position, since a stream that has lost its end reuses sequences.
    const messages = pulled.filter(({ redelivered, streamSeq }) => !redelivered || streamSeq > this.position);
    for (const { streamSeq } of messages) this.position = Math.min(this.position, streamSeq - 1);

    if (messages.every(({ streamSeq }, index) => streamSeq === this.position + 1 + index)) {
      await this.write(messages, await this.recovery.withoutUndone(messages.map(toAttempt)), { acks });
    } else {
      await this.catchUp(Math.max(...messages.map((message) => message.streamSeq)));
      await this.progress.add({ seq: this.position, ...acks });
    }
  }

  /** Reads the messages up to a sequence from the stream itself. Most of them have an outcome already. */
  private async catchUp(upTo: number): Promise<void> {
    if (upTo <= this.position) return;
    for await (const messages of readStream(this.parts.context, this.parts.bus, { after: this.position, upTo })) {
      const attempts = await this.recovery.withoutUndone(messages.map(toAttempt));
      const unknown = await withoutOutcome(this.lease, attempts);
      await this.recovery.reportLost(unknown);
      // A directory event that is published again counts again.
      const isUnknown = new Set(unknown);
      const due = attempts.filter((attempt) => isUnknown.has(attempt) || isSystemEvent(attempt));
      await this.write(messages, attempts, { due: await this.trySuspects(due) });
    }
    this.position = upTo;
    await this.progress.add({ seq: upTo });
  }

  /** Writes events one by one while they are under suspicion, and returns the rest. */
  private async trySuspects(attempts: StreamAttempt[]): Promise<StreamAttempt[]> {
    const suspects = attempts.slice(0, this.suspectsLeft);
    this.suspectsLeft -= suspects.length;
    for (const attempt of suspects) {
      this.parts.context.stopping.throwIfAborted();
      await this.writer.writeSuspect(attempt, this.maxAttempts);
    }
    return attempts.slice(suspects.length);
  }

  /** Gives the writer what is `due` of some messages. All of the `attempts` then have an outcome. */
  private async write(
    messages: StreamMessage[],
    attempts: StreamAttempt[],
    { due = attempts, acks }: { due?: StreamAttempt[]; acks?: Pick<Done, 'replies' | 'deliveries'> },
  ): Promise<void> {
    this.progress.throwIfFailed();
    await this.waitingRoom.finishBefore(due);
    const { finished } = await this.writer.start(due, this.maxAttempts);
    const origins = attempts.map(({ source }) => source.origin).filter((origin) => origin !== undefined);
    this.position = messages.at(-1)?.streamSeq ?? this.position;
    await this.progress.add({ seq: this.position, origins, ...acks }, finished);
  }
}
