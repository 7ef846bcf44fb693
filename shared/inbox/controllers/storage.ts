// Places are kept in the tab's sessionStorage, so they outlive a page load.
import type { FeedPlace } from '../store/feed-types.js';

const PREFIX = 'belfry-place ';

/** A browser may refuse storage, as in a sandboxed frame. The inbox then works without remembering. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** What tells an element's place from another's. */
const keyOf = (element: Element, scope: string): string => `${PREFIX}${scope} ${element.localName}#${element.id}`;

/** The place that an element with this tag and id last saved in `scope`. */
export function loadPlace<Place extends FeedPlace>(element: Element, scope: string): Place | undefined {
  return withStorage((storage) => JSON.parse(storage.getItem(keyOf(element, scope)) ?? ''));
}

/** Saves a place, unless its feed has never loaded. */
export function savePlace<Place extends FeedPlace>(element: Element, scope: string, place: Place): void {
  if (place.asOf) withStorage((storage) => storage.setItem(keyOf(element, scope), JSON.stringify(place)));
}

/** Forgets every place in `scope`. */
export function forgetPlaces(scope: string): void {
  withStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(`${PREFIX}${scope} `)) storage.removeItem(key);
  });
}
