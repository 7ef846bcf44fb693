import type { InboxElement } from '../elements/element.js';
import type { Feed } from '../store/feed-types.js';
import type { Inbox } from '../store/types.js';
import type { Frame } from './feed.js';
import { reveal } from './scrolling.js';
import { loadPlace, savePlace } from './storage.js';

const DRAWER_SIZE = 10;
const SCOPE = 'drawer';

/**
 * Keeps the drawer's feed while it is closed, and its place from page to page. It opens on the latest of everything,
 * unless it was left with a thread expanded. Undo stays either way.
 */
export function drawerPlaceController(host: InboxElement): Pick<Frame, 'createFeed' | 'beforeEnd'> {
  let kept: { inbox: Inbox; feed: Feed } | undefined;
  /** Whether to scroll back to the thread once it has loaded. */
  let isReturning = false;

  function save(): void {
    if (kept) savePlace(host, SCOPE, kept.feed.getPlace());
  }

  host.addController({
    hostConnected: () => addEventListener('pagehide', save),
    hostDisconnected: () => removeEventListener('pagehide', save),
    hostUpdated() {
      if (!isReturning || kept?.feed.getState().status === 'loading') return;
      isReturning = false;
      const find = (selector: string): Element | null => host.renderRoot.querySelector(selector);
      const row = find('[part=thread] [part~=opened]') ?? find('[part=thread] li');
      if (row) reveal(row);
    },
  });

  return {
    createFeed(inbox, query, options) {
      if (kept?.inbox !== inbox) {
        const place = loadPlace(host, SCOPE);
        kept = { inbox, feed: inbox.feed({ ...query, page_size: DRAWER_SIZE }, { ...options, place }) };
      }
      isReturning = Boolean(kept.feed.getState().thread);
      if (!isReturning) void kept.feed.setQuery({ ...query, category: undefined });
      return kept.feed;
    },
    beforeEnd: save,
  };
}
