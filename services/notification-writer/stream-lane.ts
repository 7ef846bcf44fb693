import type { Msg } from '@nats-io/transport-node';
import type { Database } from '../../shared/database/database.js';
import { OutageLog } from '../../shared/runtime/loop.js';
import type { ServiceContext } from '../../shared/runtime/service.js';
import { readBatch } from './read-batch.js';
import { sendReceipts } from './sql/send-receipts.js';
import type { Writer } from './writer.js';

const ACK = Buffer.from('+ACK');
const WORKING = Buffer.from('+WPI');

/** Answers messages. If their connection has closed for good, they come again and find their outcomes. */
function answer(messages: Msg[], word: Uint8Array): void {
  try {
    for (const message of messages) message.respond(word);
  } catch {}
}

/** Tells JetStream that messages are still in hand, which restarts their `ack_wait` and uses up no delivery. */
export function hold(messages: Msg[]): void {
  answer(messages, WORKING);
}

/**
 * Gives batches from the stream their outcomes, tells the relays, and acknowledges them. A batch is rendered while the
 * one before it is written, and they are written in order. No message is ever refused: one that fails waits in
 * PostgreSQL for its retries, where it cannot hold up the consumer, and while PostgreSQL is away a batch stays in hand.
 */
export class StreamLane {
  /** The batches that are not acknowledged yet, the oldest first. */
  readonly inHand = new Set<Msg[]>();
  private readonly outage: OutageLog;
  private written: Promise<void> | undefined;
  private settled: Promise<void> | undefined;

  constructor(
    context: ServiceContext,
    private readonly database: Database,
    private readonly writer: Writer,
  ) {
    this.outage = new OutageLog(context, 'writing');
  }

  /** Starts on a batch, and returns when there is room for the next. */
  async add(messages: Msg[], maxDeliver: number): Promise<void> {
    const { database, writer, written: turn, settled: before } = this;
    this.inHand.add(messages);
    const batch = await this.outage.persist(() => readBatch(database, messages, maxDeliver));
    // Before anything is rendered that could kill this writer too.
    await this.outage.persist(() => writer.recordFailures(batch.suspects));
    this.written = this.outage.persist(() => writer.write(batch.attempts, maxDeliver, turn));
    this.settled = this.written.then(async () => {
      await this.outage.persist(() => sendReceipts(database, batch.origins));
      answer(messages, ACK);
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
