// Where a user was in the centre or the list. It is kept in the tab's sessionStorage, so it outlives a page load.
import type { FeedPlace } from '../store/types.js';

const PREFIX = 'belfry-place ';

/** A feed's place, and how far the element's top was from the window's. */
export interface Place extends FeedPlace {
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

const keyOf = (element: Element): string => `${PREFIX}${element.localName}#${element.id}`;

/** The place that was last saved for an element of this tag and id. */
export function loadPlace(element: Element): Place | undefined {
  return withStorage((storage) => JSON.parse(storage.getItem(keyOf(element)) ?? ''));
}

/** Saves an element's place. */
export function savePlace(element: Element, place: Place): void {
  withStorage((storage) => storage.setItem(keyOf(element), JSON.stringify(place)));
}

/** Forgets every place, so that the next list starts at its top, with no filters. */
export function forgetPlaces(): void {
  withStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
  });
}
