import type { ConsumerConfig } from '@nats-io/jetstream';
import { createInbox, type Msg, type NatsConnection, nanos } from '@nats-io/transport-node';
import { CONSUMER_NAME, STREAM_NAME } from '../../../shared/contract/constants.js';
import { pause } from '../../../shared/runtime/time.js';
import { type Delivery, readDelivery } from './delivery.js';

const BATCH_MESSAGES = 2000;
const BATCH_BYTES = 1024 * 1024;
const EXPIRES_MS = 1000;
const AFTER_REFUSAL_MS = 250;

/**
 * Pulls messages into a buffer, with at most one request open. The client's own `consume` and `fetch` bound either
 * messages or bytes, never both, and cannot hand over a batch that is only partly full.
 */
export class Puller {
  /** Messages that have arrived and not been taken. */
  buffer: Delivery[] = [];
  private readonly nextSubject: string;
  private readonly inbox = createInbox();
  private request = { number: 0, messagesLeft: 0, openUntil: 0 };
  private onArrival: (() => void) | undefined;

  constructor(jetStreamPrefix: string) {
    this.nextSubject = `${jetStreamPrefix}.CONSUMER.MSG.NEXT.${STREAM_NAME}.${CONSUMER_NAME}`;
  }

  /** Listens on a new connection. */
  attach(connection: NatsConnection): void {
    connection.subscribe(`${this.inbox}.*`, {
      callback: (error, message) => {
        if (!error) this.receive(message);
      },
    });
  }

  /** Asks for another batch, unless a request is still open. One that gets no answer at all counts as over in time. */
  pull(connection: NatsConnection, config: ConsumerConfig): void {
    const now = performance.now();
    if (now < this.request.openUntil) return;
    const batch = Math.min(BATCH_MESSAGES, config.max_batch || Infinity);
    // A bound below the largest possible message would leave the consumer stuck at one.
    const maxBytes = Math.max(BATCH_BYTES, (connection.info?.max_payload ?? 0) + 4096);
    const options = {
      batch,
      max_bytes: Math.min(maxBytes, config.max_bytes || Infinity),
      expires: Math.min(nanos(EXPIRES_MS), config.max_expires || Infinity),
    };
    this.request = { number: this.request.number + 1, messagesLeft: batch, openUntil: now + EXPIRES_MS + 500 };
    connection.publish(this.nextSubject, JSON.stringify(options), { reply: `${this.inbox}.${this.request.number}` });
  }

  /** Waits until a message is here, the request is over, or the time has passed. */
  async wait(milliseconds: number): Promise<void> {
    if (this.buffer.length > 0) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      this.onArrival = () => {
        this.onArrival = undefined;
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Empties the buffer. */
  take(): Delivery[] {
    return this.buffer.splice(0);
  }

  /** Waits for the open request to end. Unsubscribing before that could drop messages that are on their way. */
  async finish(): Promise<void> {
    while (performance.now() < this.request.openUntil) await pause(20);
  }

  private receive(message: Msg): void {
    const delivery = readDelivery(message);
    if (delivery) {
      this.buffer.push(delivery);
      if (--this.request.messagesLeft === 0) this.request.openUntil = 0;
    } else if (message.subject === `${this.inbox}.${this.request.number}`) {
      // The server has ended the request: it expired, reached its bytes, or was refused, which must not become a spin.
      const expired =
        message.headers?.code === 408 || /MaxBytes|Batch Completed/.test(message.headers?.description ?? '');
      this.request.openUntil = expired ? 0 : performance.now() + AFTER_REFUSAL_MS;
    }
    this.onArrival?.();
  }
}
