import { randomUUID } from 'node:crypto';
import type { ConsumerInfo } from '@nats-io/jetstream';
import { acknowledgedSeq } from '../../../shared/nats/topology.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import { Retrier } from '../../../shared/runtime/loop.js';
import { pause } from '../../../shared/runtime/time.js';
import type { Delivery } from '../intake/delivery.js';
import type { Writer } from '../writer.js';
import { advanceCheckpoint, claimRecovery, readIncarnation, readValidity } from './checkpoint.js';
import type { RecoveryParts } from './recovery-parts.js';
import { RecoveryPass } from './recovery-pass.js';
import { reportRewind } from './report.js';
import { Session, SessionEndedError } from './session.js';
import { findDoubted, withoutDoubted } from './undone.js';
import { withoutOutcome } from './without-outcome.js';

const AWAIT_OTHER_WRITER_MS = 200;

/** The database, once it is known to hold every event that has been acknowledged. */
export interface Recovered {
  database: Queryable;
  writer: Writer;
  /** Leaves out the messages whose business transaction was undone when the database went back in time. */
  withoutUndone(deliveries: Delivery[]): Promise<Delivery[]>;
}

/**
 * Stands between the intake and the database. The database keeps a checkpoint: how far the consumer had come, and in
 * which incarnation of the database. A failover or a restore takes the checkpoint back with everything else. So when
 * the incarnation has changed, one writer reads the stream again from the checkpoint, and all new work waits for that.
 */
export class Recovery {
  private readonly holder = randomUUID();
  private readonly retrier: Retrier;
  private latest: Promise<Recovered> | undefined;

  constructor(private readonly parts: RecoveryParts) {
    this.retrier = new Retrier(parts.context, 'writing');
  }

  /** Runs work on the recovered database. If that is restarted or replaced meanwhile, the work is run again. */
  async run<Result>(work: (recovered: Recovered) => Promise<Result>): Promise<Result> {
    for (;;) {
      this.latest ??= this.retrier.persist(() => this.recover());
      const used = this.latest;
      try {
        return await work(await used);
      } catch (error) {
        if (!(error instanceof SessionEndedError)) throw error;
        if (this.latest === used) this.latest = undefined;
      }
    }
  }

  /** Records how far the consumer had come. */
  checkpoint(consumer: ConsumerInfo): Promise<void> {
    const position = { consumerCreated: consumer.created, seq: acknowledgedSeq(consumer) };
    return this.run(({ database }) => advanceCheckpoint(database, position));
  }

  private async recover(): Promise<Recovered> {
    const { context, database, topology } = this.parts;
    const session = new Session(database, this.retrier, await readIncarnation(database));
    for (;;) {
      const { valid, changedAt } = await readValidity(session.database, session.incarnation);
      if (valid) return this.toRecovered(session, changedAt);
      context.stopping.throwIfAborted();
      // Read first, so that a writer without NATS leaves the work to another.
      const present = await topology.ensure();
      const claim = await claimRecovery(session.database, this.holder, present.stream.state.last_seq === 0);
      if (claim) await new RecoveryPass(this.parts, session, claim, present).run(this.holder);
      else await pause(AWAIT_OTHER_WRITER_MS, context.stopping);
    }
  }

  private toRecovered(session: Session, changedAt: number | null): Recovered {
    const { context, database, createWriter } = this.parts;
    async function withoutUndone(deliveries: Delivery[]): Promise<Delivery[]> {
      const doubted = await findDoubted(session.database, deliveries, changedAt);
      const undone = await withoutOutcome(session.database, doubted.absent);
      if (undone.length > 0)
        await session.persist(() => reportRewind(context, database, session.incarnation, { undone }));
      return withoutDoubted(deliveries, doubted);
    }
    return { database: session.database, writer: createWriter(session.database), withoutUndone };
  }
}
