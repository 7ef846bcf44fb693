import type { InboxElement } from '../elements/element.js';
import { type FeedQuery, parseQuery, type QueryInput, searchOf, urlWith } from '../query.js';
import type { Feed, FeedPlace } from '../store/feed-types.js';
import { fire } from './events.js';
import type { Frame } from './feed.js';
import { reveal, scrollTopTo } from './scrolling.js';

const PREFIX = 'belfry-place ';

/** A feed's place, and how far the element's top was from the window's. */
interface Place extends FeedPlace {
  top: number;
}

/** A browser may refuse storage, as in a sandboxed frame. The inbox then works without remembering. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** Forgets every place, so that the next list starts at its top, with no filters. */
export function forgetPlaces(): void {
  withStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
  });
}

/** The frame of a panel, with the query that the host may read and set. */
export interface PlaceController extends Frame {
  getQuery(): FeedQuery;
  setQuery(query: QueryInput | null | undefined): void;
}

/**
 * Keeps where the user is in a panel: its query and its scroll position. The place is kept in the tab's
 * sessionStorage, so it outlives a page load.
 */
export function placeController(host: InboxElement): PlaceController {
  let feed: Feed | undefined;
  /** A query of the host's that the feed has not been given yet. */
  let requested: FeedQuery | undefined;
  /** The query that the host knows of, from setting it or from `belfry-query`. */
  let announced = '';
  /** The place to scroll back to once the rows have loaded. */
  let returningTo: Place | undefined;
  /** Measured at each scroll, since it cannot be measured once the element has left the page. */
  let top = 0;
  /** Where the list was when a row led away from it. A router may scroll to the top before it removes the element. */
  let leftFrom: { id: string; top: number } | undefined;

  const storageKey = (): string => `${PREFIX}${host.localName}#${host.id}`;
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
    if (!place?.asOf) return;
    const scrolled = returningTo ?? (leftFrom?.id === place.openedId ? leftFrom : undefined);
    withStorage((storage) => storage.setItem(storageKey(), JSON.stringify({ ...place, top: scrolled?.top ?? top })));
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
      if (search === announced) return;
      announced = search;
      fire(host, 'belfry-query', { query, search, url: urlWith(query) });
    },
  });

  return {
    getQuery,
    setQuery(query) {
      requested = query == null ? undefined : parseQuery(query);
      if (requested) announced = searchOf(requested);
    },
    createFeed(inbox, query, options) {
      const saved: Place | undefined = withStorage((storage) => JSON.parse(storage.getItem(storageKey()) ?? ''));
      returningTo = saved && !isOverruled(saved) ? { ...saved, query: { ...saved.query, ...query } } : undefined;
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
    },
  };
}
