import type { Msg } from '@nats-io/transport-node';
import { readMessage } from '../../shared/bus/message.js';
import { MESSAGE_ID_HEADER, type Origin, parseMessageId } from '../../shared/bus/message-id.js';
import type { Database } from '../../shared/database/database.js';
import type { Failure } from '../../shared/database/record-failures.js';
import type { Attempt } from './attempt.js';
import { findDeadLetters } from './sql/find-dead-letters.js';
import { sendReceipts } from './sql/send-receipts.js';
import type { Writer } from './writer.js';

/** A message that comes for the third time has been in the hands of two writers that died. */
const SUSPECT_DELIVERY = 3;
const SUSPECT_REASON = 'The writer stopped more than once while it held the event.';
const ACK = Buffer.from('+ACK');

/** Reads the reply subject, whose tail is deliveries, stream and consumer sequence, nanoseconds and pending messages. */
function readDelivery(reply: string): { count: number; storedAt: number } {
  const tokens = reply.split('.');
  const first = tokens.length === 9 ? 4 : 6;
  return { count: Number(tokens[first]), storedAt: Number(tokens[first + 3]) / 1e6 };
}

/** JetStream stores whatever headers a publisher sent, and the client throws on reading malformed ones. */
function readOrigin(message: Msg): Origin | undefined {
  try {
    return parseMessageId(message.headers?.get(MESSAGE_ID_HEADER) ?? '');
  } catch {
    return undefined;
  }
}

/**
 * Gives a batch from the stream its outcomes, tells the relays, and acknowledges it. No message is ever refused: one
 * that fails waits in PostgreSQL for its retries, where it cannot hold up the consumer.
 */
export async function settleMessages(
  database: Database,
  writer: Writer,
  batch: Msg[],
  maxDeliver: number,
): Promise<void> {
  const attempts: Attempt[] = [];
  const suspects: Failure[] = [];
  const origins: Origin[] = [];
  const suspectDelivery = Math.max(Math.min(SUSPECT_DELIVERY, maxDeliver), 2);
  for (const delivered of batch) {
    const message = readMessage(delivered.subject, delivered.data);
    const origin = readOrigin(delivered);
    const { count, storedAt } = readDelivery(delivered.reply as string);
    if (origin) origins.push(origin);
    if (count >= suspectDelivery || (origin?.passed ?? 0) >= SUSPECT_DELIVERY - 1) {
      suspects.push({ message, reason: SUSPECT_REASON, attempts: 0, retryIn: 0, suspect: true });
    } else {
      attempts.push({ message, number: 1, publishedAt: origin?.createdAt ?? storedAt });
    }
  }
  // Suspects are stored untouched, before anything that could kill this writer too. The retries take them one by one.
  await writer.recordFailures(suspects);
  // Writing is a no-op for every finished event, but even reading a dead letter again could kill the writer.
  const isDead = await findDeadLetters(
    database,
    attempts.map(({ message }) => message),
  );
  await writer.write(
    attempts.filter(({ message }) => !isDead(message)),
    maxDeliver,
  );
  await sendReceipts(database, origins);
  for (const delivered of batch) answer(delivered, ACK);
}

/** Answers a message. If its connection has closed for good, the message comes again and finds its outcome. */
export function answer(message: Msg, word: Uint8Array): void {
  try {
    message.respond(word);
  } catch {}
}
