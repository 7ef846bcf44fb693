import { checkOptions } from '../client.js';
import { createFeed } from './actions.js';
import { setMuted, setRead } from './changes.js';
import { createFeedModel } from './feed.js';
import { hrefOf, navigate } from './links.js';
import { createSync } from './sync.js';
import type { Inbox, InboxOptions } from './types.js';

/** Creates the store that the components share. It does nothing until something subscribes. */
export function createInbox(options: InboxOptions): Inbox {
  checkOptions(options);
  const sync = createSync(options);
  // Vue leaves a frozen object out of its reactive proxies, so the store stays the same object everywhere.
  return Object.freeze({
    family: options.family,
    getState: sync.cell.getState,
    subscribe: sync.cell.subscribe,
    feed: (query = {}, feedOptions = {}) => createFeed(createFeedModel(sync, query, feedOptions), sync, options),
    refresh: sync.refresh,
    markRead: async (id) => void (await setRead(sync, id, true)),
    markUnread: async (id) => void (await setRead(sync, id, false)),
    setMuted: (type, muted) => setMuted(sync, type, muted),
    watchLabels(locale) {
      const release = sync.labels.watch(locale);
      void sync.refresh();
      return release;
    },
    reset: sync.reset,
    navigate: (route) => navigate(route, options),
    href: (route) => hrefOf(route, options),
  } satisfies Inbox);
}
