import { acknowledgedSeq, type Topology } from '../../../shared/nats/topology.js';
import type { Delivery } from '../intake/delivery.js';
import { writeBatch } from '../intake/write-batch.js';
import { type Claim, finishRecovery, recordProgress } from './checkpoint.js';
import { readAgain } from './read-again.js';
import type { RecoveryParts } from './recovery-parts.js';
import { type Evidence, reportRewind } from './report.js';
import type { Session } from './session.js';
import { findDoubted, markServerRewound, recordLocalOutbox, withoutDoubted } from './undone.js';
import { withoutOutcome } from './without-outcome.js';

/**
 * One writer's pass over what the consumer delivered since the checkpoint. After a mere restart of the database that is
 * a few seconds of events, which all have their outcomes. After a failover or a restore, it holds the lost ones.
 */
export class RecoveryPass {
  /** Messages beyond the ack floor may lack an outcome only because a writer still holds them: so many at most. */
  private unacknowledged: number;

  constructor(
    private readonly parts: RecoveryParts,
    private readonly session: Session,
    private readonly claim: Claim,
    private readonly topology: Topology,
  ) {
    this.unacknowledged = topology.consumer.num_ack_pending;
  }

  /** Writes what is missing and makes the checkpoint valid, unless another writer takes over first. */
  async run(holder: string): Promise<void> {
    const { parts, session, claim } = this;
    const { context, database, bus } = parts;
    const { stream, consumer } = this.topology;
    // Another consumer says nothing of how far the checkpoint's had come, and its stream may reuse sequences.
    const sameConsumer = claim.consumerCreated === consumer.created;
    const after = sameConsumer ? claim.seq : 0;
    const upTo = consumer.delivered.stream_seq;
    context.log.info({ change: claim.change, after, up_to: upTo }, 'comparing the database with the stream');

    await recordLocalOutbox(database, context.settings.get('OUTBOX_SCHEMA'));
    if (claim.change === 'promoted' && stream.state.last_seq > 0) {
      await markServerRewound(database, new Date(stream.state.last_ts));
    }
    if (claim.change !== 'restarted' && sameConsumer) {
      const lastMissing = Math.min(stream.state.first_seq - 1, acknowledgedSeq(consumer));
      await this.report({ missingMessages: Math.max(lastMissing - after, 0) });
    }

    const writer = parts.createWriter(session.database);
    // A message that has outlived several recovering writers is a suspect, like one that is delivered again and again.
    let count = claim.attempts;
    for await (const page of readAgain(bus.jetStream(), after, upTo)) {
      context.stopping.throwIfAborted();
      const deliveries = (await this.inspect(page)).map((delivery) => ({ ...delivery, count }));
      const { finished } = await writeBatch(session.database, writer, deliveries, consumer.config);
      await finished;
      count = 1;
      const position = { consumerCreated: consumer.created, seq: (page.at(-1) as Delivery).streamSeq };
      if (!(await recordProgress(session.database, holder, position))) return;
    }
    await finishRecovery(session.database, holder, session.incarnation);
  }

  /** Reports what the page shows, and returns the messages that are to be written. */
  private async inspect(page: Delivery[]): Promise<Delivery[]> {
    const { database } = this.session;
    const doubted = await findDoubted(database, page, this.claim.changedAt);
    const unknown = await withoutOutcome(database, page);
    const absent = new Set(doubted.absent);
    // After a restart, a row that is still in its outbox is better explained by someone else's acknowledgement.
    const explained = new Set(this.claim.change === 'restarted' ? doubted.present : []);
    const others = unknown.filter(({ delivery }) => !absent.has(delivery) && !explained.has(delivery));
    await this.report({
      undone: unknown.filter(({ delivery }) => absent.has(delivery)),
      lost: others.filter(({ delivery }) => this.wasAcknowledged(delivery)),
    });
    return withoutDoubted(page, doubted);
  }

  /** The consumer does not tell which messages beyond its floor are unacknowledged, so the first ones are taken to be. */
  private wasAcknowledged({ streamSeq }: Delivery): boolean {
    if (streamSeq <= acknowledgedSeq(this.topology.consumer)) return true;
    this.unacknowledged--;
    return this.unacknowledged < 0;
  }

  private report(evidence: Evidence): Promise<void> {
    const { parts, session } = this;
    return session.persist(() => reportRewind(parts.context, parts.database, session.incarnation, evidence));
  }
}
