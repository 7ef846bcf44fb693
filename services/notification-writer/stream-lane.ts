import type { Bus } from '../../shared/bus/connection.js';
import { isDirectoryType } from '../../shared/catalog/directory.js';
import type { Database } from '../../shared/database/database.js';
import { Retrier } from '../../shared/runtime/loop.js';
import type { ServiceContext } from '../../shared/runtime/service.js';
import { answer, type Delivery } from './delivery.js';
import { readBatch } from './read-batch.js';
import { sendReceipts } from './sql/send-receipts.js';
import type { Turn, Writer } from './writer.js';

/**
 * Gives batches from the stream their outcomes, tells the relays, and acknowledges them. A batch is rendered and
 * addressed while the one before it is written, and they are written in order. No message is ever refused: one that
 * fails waits in PostgreSQL for its retries, where it cannot hold up the consumer, and while PostgreSQL is away a
 * batch stays in hand.
 */
export class StreamLane {
  /** The batches that are not acknowledged yet, the oldest first. */
  readonly inHand = new Set<Delivery[]>();
  private readonly retrier: Retrier;
  private turn: Turn = {};
  private settled: Promise<void> | undefined;

  constructor(
    context: ServiceContext,
    private readonly bus: Bus,
    private readonly database: Database,
    private readonly writer: Writer,
  ) {
    this.retrier = new Retrier(context, 'writing');
  }

  /** Starts on a batch, and returns when there is room for the next. */
  async add(messages: Delivery[], maxDeliver: number): Promise<void> {
    const { database, writer, turn, settled: before } = this;
    this.inHand.add(messages);
    const batch = await this.retrier.persist(() => readBatch(database, messages, maxDeliver));
    // Before anything is rendered that could kill this writer too.
    await this.retrier.persist(() => writer.recordFailures(batch.suspects));
    const written = this.retrier.persist(() => writer.write(batch.attempts, maxDeliver, turn));
    const changesDirectory = batch.attempts.some(({ message }) => isDirectoryType(message.type ?? ''));
    this.turn = { toRead: changesDirectory ? written : turn.toRead, toWrite: written };
    this.settled = written.then(async () => {
      await this.retrier.persist(() => sendReceipts(database, batch.origins));
      answer(this.bus.current, messages, 'ack');
      this.inHand.delete(messages);
    });
    // It fails only when the service stops during an outage, and `finish` reports that.
    this.settled.catch(() => undefined);
    await before;
  }

  /** Waits for the batches in hand. */
  async finish(): Promise<void> {
    await this.settled;
  }
}
