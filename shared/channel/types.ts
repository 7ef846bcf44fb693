import type { z } from 'zod';
import type { TeamCatalog } from '../catalog/catalog.js';
import type { Details, Text } from '../catalog/entry.js';
import type { ITEM_FIELDS } from '../contract/columns.js';
import type { RecipientKind, Severity } from '../contract/constants.js';

/** Give a channel what the writer has as `DATABASE_URL`, `CATALOG`, `LOCALE` and `TIME_ZONE`. */
export interface ChannelOptions {
  databaseUrl: string;
  /** The default export of the catalog module. */
  catalog?: TeamCatalog;
  locale?: string;
  timeZone?: string;
}

/** Whom a message is for. */
export interface Addressee {
  recipient_kind: RecipientKind;
  recipient_id: string;
  /** The recipient's own, or else the default. */
  locale: string;
  time_zone: string;
}

/** What the writer would write for one recipient. */
export interface Delivery extends Addressee, Text {
  event_id: string;
  type: string;
  category: string;
  severity: Severity;
  /** Whether the recipient has muted the type. Never true of a critical notification. */
  muted: boolean;
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
  expires_at: string | null;
  /** These two only if the row has them. */
  tenant?: string;
  details?: Details;
}

/** A span of time, which includes `from` and not `to`. Each is a `Date`, or a time with an offset. */
export interface Span {
  from: Date | string;
  to: Date | string;
}

/** An item of the HTTP API's list, with the id of its event. */
export type UnreadItem = z.infer<z.ZodObject<typeof ITEM_FIELDS>> & { event_id: string };

/** What one person has not read. */
export interface Unread extends Addressee {
  /** How many rows there are, also beyond `items`. */
  count: number;
  /** The newest 1,000, newest first. */
  items: UnreadItem[];
  /** The rest, read as they are asked for. */
  older(): AsyncIterable<UnreadItem>;
}

/** Works out recipients and text as the writer does, and reads what is unread. It writes nothing. */
export interface Channel {
  /**
   * One delivery for each recipient of an event, from the directory as it is now; none for an event that notifies
   * nobody, or for someone whom a withdrawal or a resolution selects. Before the first delivery, it throws an
   * `InvalidEventError` where the writer would fail the event, and a `NotDueError` for a reminder that is early.
   */
  deliveries(event: unknown): AsyncIterable<Delivery>;
  /** Each enabled person who has rows that were written in the span, and are still unread and shown. */
  unread(span: Span): AsyncIterable<Unread>;
  /** Closes the connections to the database. */
  close(): Promise<void>;
}
