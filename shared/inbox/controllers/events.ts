import type { NotificationItem } from '../../contract/http.js';
import type { FeedQuery } from '../query.js';
import type { OpenOutcome } from '../store/feed-types.js';

/** Fired as `belfry-open` once a click on a notification has run its course. */
export type OpenEvent = CustomEvent<{ item: NotificationItem; outcome: OpenOutcome; newTab: boolean }>;

/** Fired as `belfry-query` when the filters or the page have changed, unless the host set them. */
export type QueryEvent = CustomEvent<{
  query: FeedQuery;
  /** The query as the search part of a URL, without the `?`. */
  search: string;
  /** The page's address with the query in it, and the host's own parameters still there. */
  url: string;
}>;

interface InboxEvents {
  'belfry-open': OpenEvent;
  'belfry-query': QueryEvent;
}

declare global {
  // The events bubble, so they are declared for elements, the document and the window.
  interface GlobalEventHandlersEventMap extends InboxEvents {}
}

/** Fires an event that bubbles out of any shadow root. */
export function fire<Name extends keyof InboxEvents>(
  from: Element,
  name: Name,
  detail: InboxEvents[Name]['detail'],
): void {
  from.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
}
