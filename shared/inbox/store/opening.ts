// What a user does in a feed: open a row or mark it. Read-all and archiving are in `bulk.ts`.
import type { NotificationItem } from '../../contract/http.js';
import { createBulkActions } from './bulk.js';
import { setRead } from './changes.js';
import type { FeedModel } from './feed.js';
import type { Feed, Opened, OpenOptions, OpenOutcome } from './feed-types.js';
import { hasTarget, hrefOf, navigate, openTab, routeTo } from './links.js';
import type { Sync } from './sync.js';
import type { InboxOptions } from './types.js';

/** The feed that a host or an element gets. */
export function createFeed(model: FeedModel, sync: Sync, options: InboxOptions): Feed {
  const { set, setCurrent, getFilters, ...feed } = model;
  const { getState } = feed;

  function mark(id: string, read: boolean): Promise<boolean> {
    setCurrent(id);
    return setRead(sync, id, read);
  }

  /** Asks for the target and goes there, unless it is no longer wanted by then. */
  async function follow(id: string, isWanted: () => boolean, how: OpenOptions): Promise<Omit<Opened, 'id'>> {
    const target = isWanted() && (await sync.send(id, (client) => client.target(id)).catch(() => undefined));
    if (!isWanted()) return { outcome: 'cancelled' };
    if (!target) return { outcome: 'failed' };
    try {
      const route = routeTo(target, options);
      if (!route) return { outcome: 'unavailable' };
      if (how.newTab) {
        const href = hrefOf(route, options);
        if (!openTab(href)) return { outcome: 'failed', blockedHref: href };
      } else {
        how.beforeNavigate?.();
        await navigate(route, options, how.beforeLoad);
      }
      return { outcome: 'navigated' };
    } catch (error) {
      // The host's own route builder or router threw, which its developers need to see.
      console.error(error);
      return { outcome: 'failed' };
    }
  }

  async function open(item: NotificationItem, how: OpenOptions = {}): Promise<OpenOutcome> {
    const { id } = item;
    const opened: Opened = { id, outcome: 'pending' };
    const isLatest = (): boolean => getState().opened === opened;
    // Several new tabs may be on their way at once, but this tab can go to one place only.
    const isWanted = how.newTab ? sync.session.pin() : isLatest;
    set({ opened });
    const saved = await mark(id, true);
    const result: Omit<Opened, 'id'> = hasTarget(item, options.family)
      ? await follow(id, isWanted, how)
      : { outcome: !isWanted() ? 'cancelled' : saved ? 'read' : 'failed' };
    if (isLatest()) set({ opened: { id, ...result } });
    return result.outcome as OpenOutcome;
  }

  const showNew = (): Promise<void> => feed.setQuery({});
  return Object.freeze({ ...feed, ...createBulkActions(model, sync), showNew, setRead: mark, open });
}
