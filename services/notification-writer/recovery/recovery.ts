import type { Bus } from '../../../shared/nats/connection.js';
import { type Topology, wasCreatedAt } from '../../../shared/nats/topology.js';
import { RelayQuestions } from '../../../shared/outbox/surviving-rows.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import type { StreamAttempt } from '../intake/stream-message.js';
import type { Lease } from '../lease.js';
import { withoutOutcome } from '../sql/outcome.js';
import { type Evidence, reportRewind } from './report.js';
import { checkRows, markServerChanged, recordLocalOutbox } from './undone.js';

/**
 * Finds out whether the database has gone back in time, by what is missing from it. The intake reads on from the
 * checkpoint in any case, which brings back what was lost. This says so, and keeps out what was undone.
 */
export class Recovery {
  /** From a change of the database until the intake has caught up. */
  private isComparing: boolean;
  /** An event whose row is still in its outbox has not been lost, whoever acknowledged it. */
  private stillInOutbox = new Set<StreamAttempt>();
  private readonly relays: RelayQuestions;

  constructor(
    private readonly parts: { context: ServiceContext; database: Database; bus: Bus },
    private readonly lease: Lease,
    /** As the writer found it when it took the lease. */
    private readonly topology: Topology,
  ) {
    this.isComparing = lease.takeover.databaseChanged;
    this.relays = new RelayQuestions(parts.context, parts.bus);
  }

  /** Notes which outboxes may have gone back too, and reports the messages that can no longer be read again. */
  async begin(): Promise<void> {
    if (!this.isComparing) return;
    const { context, database } = this.parts;
    const { storageChanged, seq } = this.lease.takeover;
    const { state } = this.topology.stream;
    context.log.info({ after: seq, last_seq: state.last_seq }, 'comparing the database with the stream');
    await recordLocalOutbox(database, context.settings.get('OUTBOX_SCHEMA'));
    // A dump has gone back alone, so a row that another database no longer has may well have been delivered.
    if (storageChanged) await markServerChanged(this.lease, null);
    else if (state.messages > 0) await markServerChanged(this.lease, state.last_ts);
    // On the same files, a newer stream may only mean that the whole machine has crashed.
    await this.report({ missingMessages: this.countMissing(), streamIsNewer: storageChanged && this.streamIsNewer });
  }

  /** Leaves out the events whose business transaction was undone when the database went back in time. */
  async withoutUndone(attempts: StreamAttempt[]): Promise<StreamAttempt[]> {
    const { changedAt } = this.lease.takeover;
    if (changedAt === null) return attempts;
    const { present, absent, unverified } = await checkRows(this.lease, this.relays, attempts, changedAt);
    if (this.isComparing) this.stillInOutbox = new Set(present);
    if (absent.length + unverified.length === 0) return attempts;
    await this.report({ undone: await withoutOutcome(this.lease, absent) });
    const leftOut = new Set([...absent, ...unverified]);
    return attempts.filter((attempt) => !leftOut.has(attempt));
  }

  /** Takes events that have no outcome, and reports those that had one: a writer acknowledges only after it commits. */
  async reportLost(unknown: StreamAttempt[]): Promise<void> {
    if (!this.isComparing) return;
    // Writers acknowledge in order, so the messages that are still unacknowledged are the last ones.
    const { delivered, num_ack_pending } = this.topology.consumer;
    const acknowledgedSeq = delivered.stream_seq - num_ack_pending;
    const lost = unknown.filter((event) => event.source.streamSeq <= acknowledgedSeq && !this.stillInOutbox.has(event));
    await this.report({ lost, streamIsNewer: lost.length > 0 && this.streamIsNewer });
  }

  /** Ends the comparison, once the intake has caught up. */
  async finish(): Promise<void> {
    if (this.isComparing) await this.lease.finishRecovery();
    this.isComparing = false;
  }

  /** Whether the checkpoint is of an earlier stream. */
  private get streamIsNewer(): boolean {
    return Date.parse(this.topology.stream.created) > Date.parse(this.lease.takeover.consumerCreated ?? '');
  }

  /** How many messages have been delivered since the checkpoint, and have left the stream. */
  private countMissing(): number {
    const { consumerCreated, seq, deliveries } = this.lease.takeover;
    const { stream, consumer } = this.topology;
    if (consumerCreated === null || this.streamIsNewer) return 0;
    const acknowledgedSince = consumer.delivered.consumer_seq - consumer.num_ack_pending - deliveries;
    const mostWritten = wasCreatedAt(consumer, consumerCreated) ? acknowledgedSince : Infinity;
    return Math.max(Math.min(stream.state.first_seq - 1 - seq, mostWritten), 0);
  }

  private report(evidence: Evidence): Promise<void> {
    return reportRewind(this.parts.context, this.parts.database, this.lease.takeover.incarnation, evidence);
  }
}
