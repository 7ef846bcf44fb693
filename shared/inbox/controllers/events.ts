import type { NotificationItem } from '../../contract/http.js';
import type { FeedQuery } from '../query.js';
import type { OpenOutcome } from '../store/types.js';

/** Fired as `belfry-open` once a click on a notification has run its course. */
export type OpenEvent = CustomEvent<{ item: NotificationItem; outcome: OpenOutcome; newTab: boolean }>;

/** Fired as `belfry-query` when the filters or the page have changed, unless the host set them. */
export type QueryEvent = CustomEvent<{ query: FeedQuery; search: string }>;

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
