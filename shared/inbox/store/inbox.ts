import { checkOptions } from '../client.js';
import { createArrivals } from './arrivals.js';
import { setMuted, setRead } from './changes.js';
import { createFeedModel } from './feed.js';
import { hrefOf, navigate } from './links.js';
import { createFeed } from './opening.js';
import { createSync } from './sync.js';
import { markTargetRead, watchTargets } from './targets.js';
import type { Id, Inbox, InboxOptions } from './types.js';

/** Creates the store that the components share. It does nothing until something subscribes. */
export function createInbox(options: InboxOptions): Inbox {
  checkOptions(options);
  if (!((options.pollSeconds ?? 2) >= 2)) throw new RangeError('pollSeconds must be at least 2.');
  const sync = createSync(options);

  function setTenant(id: Id | null | undefined): void {
    const tenant = id?.toString();
    // The server would list every tenant's rows.
    if (tenant === '') throw new TypeError('tenant must be an id, or null.');
    if (tenant === sync.cell.getState().tenant) return;
    sync.cell.set({ tenant, count: null });
    sync.restart(true);
  }

  setTenant(options.tenant);
  // Vue leaves a frozen object out of its reactive proxies, so the store stays the same object everywhere.
  return Object.freeze({
    family: options.family,
    getState: sync.cell.getState,
    subscribe: sync.cell.subscribe,
    feed: (query = {}, feedOptions = {}) => createFeed(createFeedModel(sync, query, feedOptions), sync, options),
    refresh: () => sync.refresh(),
    markRead: (id) => setRead(sync, id, true),
    markUnread: (id) => setRead(sync, id, false),
    setMuted: (type, muted) => setMuted(sync, type, muted),
    watchLabels: sync.watchLabels,
    setTenant,
    onArrive: createArrivals(sync),
    markTargetRead: (type, id) => markTargetRead(sync, type, id),
    watchTargets: (type, ids) => watchTargets(sync, type, ids),
    reset: () => sync.restart(),
    navigate: (route, beforeLoad) => navigate(route, options, beforeLoad),
    href: (route) => hrefOf(route, options),
  } satisfies Inbox);
}
