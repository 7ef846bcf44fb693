import type { Recipients } from '../../shared/audience/recipients.js';
import type { Text } from '../../shared/catalog/entry.js';
import type { DirectoryChange, Draft, Selection } from '../../shared/catalog/interpret.js';
import type { Published, ReadableMessage, UnreadableMessage } from '../../shared/contract/message.js';

/** One attempt at one event, from the stream or from the waiting room. */
export interface Attempt<Message = ReadableMessage | UnreadableMessage> {
  message: Message;
  published: Published;
  /** From 1. */
  number: number;
  /** How often a writer may have died of it. Above 0, the event is a suspect, and is tried alone. */
  crashes: number;
  /** Whether it comes from the stream, has failed before, or has waited on purpose and is due. */
  from: 'stream' | 'retries' | 'waiting';
  /** If earlier parts of it have been written: the key at which the last one ended, and their rows. */
  written?: { upTo: string; rows: number } | undefined;
  /** Whether it has been stored to wait for its `deliverAt`. */
  isReminder?: boolean;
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

/** A notification that has to wait: a reminder, a bulk event, or one whose type is held. */
export interface PostponedEvent {
  attempt: Attempt<ReadableMessage>;
  draft: Draft;
  /** A reminder's time. Any other event is due at once. */
  dueAt: number | null;
}

/** Any event that has been interpreted. */
export type InterpretedEvent = DirectoryEvent | SelectionEvent | NotificationEvent | PostponedEvent;

/** A notification with its recipients. */
export interface AddressedEvent extends NotificationEvent {
  recipients: Recipients;
  /** By variant, wherever the text differs from the default. */
  translations?: Record<string, Text>;
}
