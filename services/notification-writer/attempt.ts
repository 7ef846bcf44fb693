import type { Recipients } from '../../shared/audience/recipients.js';
import type { Text } from '../../shared/catalog/entry.js';
import type { DirectoryChange, Draft, Selection } from '../../shared/catalog/interpret.js';
import type { Published, ReadableMessage, UnreadableMessage } from '../../shared/contract/message.js';

/** One attempt at one event, from the stream or from the retries. */
export interface Attempt<Message = ReadableMessage | UnreadableMessage> {
  message: Message;
  published: Published;
  /** From 1. */
  number: number;
  /** How often a writer may have died of it. Above 0, the event is a suspect, and is tried alone. */
  crashes: number;
  /** Whether it comes from the stream, or has waited in PostgreSQL. */
  from: 'stream' | 'retries';
}

/** An event that changes the directory. */
export interface DirectoryEvent {
  attempt: Attempt<ReadableMessage>;
  /** One, unless the event is from `belfry directory sync`. */
  changes: DirectoryChange[];
}

/** An event that erases, withdraws or resolves notifications. */
export interface SelectionEvent extends Selection {
  attempt: Attempt<ReadableMessage>;
}

/** An event that notifies people. */
export interface NotificationEvent {
  attempt: Attempt<ReadableMessage>;
  draft: Draft;
  /** In the default language and time zone. */
  text: Text;
}

/** Any event that has been interpreted. */
export type InterpretedEvent = DirectoryEvent | SelectionEvent | NotificationEvent;

/** A notification with its recipients. */
export interface AddressedEvent extends NotificationEvent {
  recipients: Recipients;
  /** By variant, wherever the text differs from the default. */
  translations?: Record<string, Text>;
}
