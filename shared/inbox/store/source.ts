// A refresh loads every source that is watched: the counts, the labels, the feeds, the arrivals and the targets.
import type { NotificationItem } from '../../contract/http.js';
import type { InboxClient } from '../client.js';

/** Passes a request's answer to `show`, unless the refresh that asked has been overtaken. */
export type Accept = <Answer>(request: Promise<Answer>, show: (answer: Answer) => void) => Promise<void>;

/** Something that is kept in step with the server. */
export interface Source {
  /** Its part of a refresh. `loading` are all the sources that take part in it. */
  load(client: InboxClient, accept: Accept, loading: Source[]): Promise<unknown> | undefined;
  /** Drops what it has loaded, since the user or the tenant has changed, or it is no longer watched. */
  forget?(isSameUser?: boolean): void;
  /** What it has loaded, as JSON, to compare with another window's. */
  snapshot(): unknown;
  /** Whether its answer has the unread count, which then needs no request. */
  hasCount?: boolean;
  /** Whether it matters while the page is hidden. */
  inBackground?: boolean;
  /** Takes a failure to load: what has been loaded stays, unless the user has signed out. */
  fail?(isSignedOut?: boolean): void;
  /** Only a feed has this. It shows a row as read or unread ahead of the server, and returns it if that changed it. */
  showRead?(id: string, read: boolean): NotificationItem | undefined;
}

/** Whether a source is a list. */
export function isFeed({ showRead }: Source): boolean {
  return Boolean(showRead);
}
