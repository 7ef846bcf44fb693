import type { ReadableMessage, UnreadableMessage } from '../../shared/bus/message.js';

/** One attempt at one event, from the stream or from the retries. */
export interface Attempt<Message = ReadableMessage | UnreadableMessage> {
  message: Message;
  /** From 1. */
  number: number;
  /** When the event was published, in milliseconds since the epoch; known only on its first attempt. */
  publishedAt?: number;
}

/** An attempt whose data has been read into `content`. */
export interface Prepared<Content> extends Attempt<ReadableMessage> {
  content: Content;
}
