// A panel's place belongs to one entry of the browser's history. Back and a reload return to that entry, and a link
// makes a new one. The host's `history.state` is left alone.
import { forgetPlaces } from './storage.js';

const UNKNOWN_ENTRY = 'entry';

/** Tells this document from the tab's earlier ones. */
export const DOCUMENT_ID = Math.random();

/** Without the Navigation API, entries cannot be told apart. Following a link then forgets the places that were left. */
function onClick(event: Event): void {
  if (event.composedPath().some((node) => node instanceof HTMLAnchorElement)) forgetPlaces(UNKNOWN_ENTRY);
}

/** Names the present entry. */
export function currentEntry(): string {
  const key = (globalThis as { navigation?: { currentEntry: { key: string } | null } }).navigation?.currentEntry?.key;
  if (!key) addEventListener('click', onClick, true);
  return key ?? UNKNOWN_ENTRY;
}

/** Whether a link led to this document. One to the same address keeps its entry, and is no return either. */
export function wasLoadedAfresh(): boolean {
  const [load] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return load?.type === 'navigate';
}
