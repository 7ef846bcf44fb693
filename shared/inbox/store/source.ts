// A refresh loads every source that is watched: the feeds, the labels, the arrivals and the targets' counts.
import type { NotificationItem } from '../../contract/http.js';
import type { InboxClient } from '../client.js';
import type { Change, Changes } from './types.js';

/** Passes a request's answer to `show`, unless the refresh that asked has been overtaken. */
export type Accept = <Answer>(request: Promise<Answer>, show: (answer: Answer) => void) => Promise<void>;

/** Something that is kept in step with the server. */
export interface Source {
  /** Its part of a refresh. */
  load(client: InboxClient, accept: Accept): Promise<unknown>;
  /** Drops what it has loaded, since the user or the tenant has changed, or it is no longer watched. */
  forget?(isSameUser?: boolean): void;
  /** What it has loaded, as JSON, to compare with another window's. Nothing, if a poll does not load it. */
  snapshot(): unknown;
  /** Whether its answer has the unread count, which then needs no request. */
  hasCount?: boolean;
  /** Whether it matters while the page is hidden. */
  inBackground?: boolean;
  /** Only a feed has this. It takes a failure to load: what has been loaded stays, unless the user has signed out. */
  fail?(isSignedOut?: boolean): void;
  /** Only a feed has this. It shows a row as read or unread ahead of the server, and returns it if that changed it. */
  showRead?(id: string, read: boolean): NotificationItem | undefined;
}

/**
 * What is left of `marks` after a refresh that gave these rows: one that its row agrees with is over, and any other has
 * failed. None is pending then, since a refresh waits for the writes before it and is dropped by a later one.
 */
export function settle(marks: Changes, rows: NotificationItem[]): Changes {
  const failed = new Map<string, Change>();
  for (const [id, { value }] of marks) {
    if (!rows.some((row) => row.id === id && row.is_read === value)) failed.set(id, { value, status: 'failed' });
  }
  return failed;
}
