import { EVENT_SUBJECT_PREFIX } from '../contract/constants.js';
import { formatEvent, readEncoded } from '../contract/envelope.js';
import { UsageError } from '../contract/errors.js';
import { encodeEvent } from './encode.js';

/** What `jetstream(connection)` of `@nats-io/jetstream` returns. */
export interface JetStream {
  publish(subject: string, payload: string): Promise<{ seq: number }>;
}

/** Publishes to the stream and waits until it has stored the event. */
export async function sendDirect(jetStream: JetStream, event: unknown): Promise<void> {
  const message = formatEvent(encodeEvent(event));
  // A bad subject or an oversized message would close the caller's connection.
  const { type } = readEncoded(message);
  // No message id: the stream would drop the same event_id with other content, and the writer ignores true repeats.
  const stored = await jetStream.publish(EVENT_SUBJECT_PREFIX + type, message);
  if (!stored) throw new UsageError('A plain connection cannot confirm the event: pass jetstream(connection).');
}
