// What the parts of a refresh have in common: the count, the labels and each watched feed.
import type { NotificationItem } from '../../contract/http.js';
import type { InboxClient } from '../client.js';
import type { Change, Changes } from './types.js';

/** Passes a request's answer to `show`, unless the refresh that asked has been overtaken. */
export type Accept = <Answer>(request: Promise<Answer>, show: (answer: Answer) => void) => Promise<void>;

/** Shows the unread count, and settles the marks by the rows that came with it. */
export type ShowCount = (count: number, rows: NotificationItem[]) => void;

/** What a refresh, a mark and a change of user need of a feed. */
export interface WatchedFeed {
  /** This feed's part of a refresh. */
  load(client: InboxClient, accept: Accept, showCount: ShowCount): Promise<void>;
  /** Takes a failure to load. What has been loaded stays. */
  fail(): void;
  /** Shows an error in place of the rows. */
  hideItems(): void;
  /** Shows a row as read or unread, ahead of the next refresh. It returns the row if that changed it. */
  showRead(id: string, read: boolean): NotificationItem | undefined;
  /** Starts again for another user. */
  forgetUser(): void;
}

/**
 * What is left of `changes` after a refresh: one that the server's value agrees with is over, and any other has
 * failed. None is pending then, since a refresh waits for the writes before it and is dropped by a later one.
 */
export function settle(changes: Changes, serverValue: (subject: string) => boolean | undefined): Changes {
  const failed = new Map<string, Change>();
  for (const [subject, { value }] of changes) {
    if (serverValue(subject) !== value) failed.set(subject, { value, status: 'failed' });
  }
  return failed;
}
