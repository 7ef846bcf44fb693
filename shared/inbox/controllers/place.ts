import type { InboxElement } from '../elements/element.js';
import { type FeedQuery, parseQuery, type QueryInput, searchOf, urlWith } from '../query.js';
import type { Feed, FeedPlace } from '../store/feed-types.js';
import { fire } from './events.js';
import type { Frame } from './feed.js';
import { currentEntry, DOCUMENT_ID, wasLoadedAfresh } from './history.js';
import { reveal, scrollTopTo } from './scrolling.js';
import { loadPlace, savePlace } from './storage.js';

/** A feed's place, and how far the element's top was from the window's. */
interface Place extends FeedPlace {
  top: number;
  documentId: number;
}

/** The frame of a panel, with the query that the host may read and set. */
export interface PlaceController extends Frame {
  getQuery(): FeedQuery;
  setQuery(query: QueryInput | null | undefined): void;
}

/** Keeps where the user is in a panel, for Back and a reload: its query, its scroll position and its Undo. */
export function placeController(host: InboxElement): PlaceController {
  let feed: Feed | undefined;
  /** A query of the host's that the feed has not been given yet. */
  let requested: FeedQuery | undefined;
  /** The query that the host knows of, from setting it or from `belfry-query`. */
  let announced = '';
  /** The place to scroll back to once the rows have loaded. */
  let returningTo: Place | undefined;
  /** The history's entry that shows this place. By the time the element leaves the page, the next one is current. */
  let entry = '';
  /** Measured at each scroll, since it cannot be measured once the element has left the page. */
  let top = 0;
  /** Where the list was when a row led away from it. A router may scroll to the top before it removes the element. */
  let leftFrom: { id: string; top: number } | undefined;

  const getQuery = (): FeedQuery => parseQuery(requested ?? feed?.getState().query ?? '');
  /** The host's query outranks the feed's, and the saved one. */
  const isOverruled = ({ query }: { query: FeedQuery }): unknown =>
    requested && searchOf(requested) !== searchOf(query);

  function measure(): void {
    // A router may hide the element instead of removing it.
    if (host.offsetHeight) top = host.getBoundingClientRect().top;
  }

  function save(): void {
    const place = feed?.getPlace();
    if (!place) return;
    const scrolled = returningTo ?? (leftFrom?.id === place.openedId ? leftFrom : undefined);
    savePlace(host, entry, { ...place, top: scrolled?.top ?? top, documentId: DOCUMENT_ID });
  }

  function returnTo(place: Place): void {
    returningTo = undefined;
    // The feed drops a place that was another user's.
    if (place.userHash !== feed?.getPlace().userHash) return;
    scrollTopTo(host, place.top);
    const title = host.renderRoot.querySelector<HTMLElement>('[part~=opened] button');
    // The focus is not taken from a field in which the user has begun to type.
    if (!document.activeElement?.matches('input,textarea,select')) title?.focus({ preventScroll: true });
  }

  host.addController({
    hostConnected() {
      addEventListener('scroll', measure, true);
      addEventListener('pagehide', save);
    },
    hostDisconnected() {
      removeEventListener('scroll', measure, true);
      removeEventListener('pagehide', save);
    },
    hostUpdate() {
      if (!feed || !isOverruled(feed.getState())) return;
      returningTo = undefined;
      void feed.setQuery(getQuery());
    },
    hostUpdated() {
      if (!feed) return;
      requested = undefined;
      if (returningTo && feed.getState().status === 'ready') returnTo(returningTo);
      measure();
      const query = getQuery();
      const search = searchOf(query);
      // Until the feed has loaded, a stored query may be another user's.
      if (returningTo || search === announced) return;
      announced = search;
      fire(host, 'belfry-query', { query, search, url: urlWith(query) });
      // The host may have given the query an entry of its own.
      entry = currentEntry();
    },
  });

  return {
    getQuery,
    setQuery(query) {
      requested = query == null ? undefined : parseQuery(query);
      if (requested) announced = searchOf(requested);
    },
    createFeed(inbox, query, options) {
      entry = currentEntry();
      const saved = loadPlace<Place>(host, entry);
      const isReturn = saved && !isOverruled(saved) && (saved.documentId === DOCUMENT_ID || !wasLoadedAfresh());
      returningTo = isReturn ? { ...saved, query: { ...saved.query, ...query } } : undefined;
      feed = inbox.feed({ ...requested, ...query }, { ...options, place: returningTo });
      return feed;
    },
    beforeEnd() {
      save();
      feed = leftFrom = undefined;
    },
    isScrolled: () => (returningTo ?? host.getBoundingClientRect()).top < 0,
    scrollToTop() {
      const header = host.renderRoot.querySelector('[part=header]');
      if (header) reveal(header);
    },
    beforeNavigate({ id }) {
      leftFrom = { id, top };
      entry = currentEntry();
    },
  };
}
