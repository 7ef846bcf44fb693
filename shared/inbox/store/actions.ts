// What a user does in a feed: open a row, mark one, mark all, undo.
import type { NotificationItem } from '../../contract/http.js';
import { setRead } from './changes.js';
import type { FeedModel } from './feed.js';
import { hrefOf, navigate, openTab, routeTo } from './links.js';
import { afterReadAll } from './pages.js';
import { hasTarget } from './row-state.js';
import type { Sync } from './sync.js';
import type { Feed, InboxOptions, Opened, OpenOptions, OpenOutcome } from './types.js';

/** The feed that a host or an element gets. */
export function createFeed(model: FeedModel, sync: Sync, options: InboxOptions): Feed {
  const { set, setCurrent, ...feed } = model;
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
        await navigate(route, options);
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

  async function readAll({ thread }: { thread?: string } = {}): Promise<void> {
    const { status, unread, query } = getState();
    // Until the feed has loaded, the user has seen nothing that could be marked.
    if (status !== 'ready' || getState().readAll === 'pending' || unread === 0) return;
    const scope = {
      category: query.category,
      type: query.type,
      severity: query.severity,
      thread,
      as_of: feed.getPlace().asOf,
    };
    const isSameUser = sync.session.pin();
    setCurrent();
    set({ readAll: 'pending', opened: null });
    try {
      // Unlike a click, it is shown only once it has happened: nobody would notice it being taken back.
      const { updated_count: count, undo: token } = await sync.write('all', (client) => client.readAll(scope));
      sync.cell.set({ count: Math.max(0, (sync.cell.getState().count ?? 0) - count) });
      if (getState().query === query) set(afterReadAll(getState(), count, thread));
      set({ readAll: 'done', undo: token ? { count, token, status: 'idle' } : null });
    } catch {
      if (isSameUser()) set({ readAll: 'failed' });
    }
  }

  async function undo(): Promise<void> {
    const offer = getState().undo;
    if (!offer || offer.status === 'pending' || offer.status === 'done') return;
    set({ readAll: 'idle', undo: { ...offer, status: 'pending' } });
    const result = await sync.write('all', (client) => client.undoReadAll(offer.token)).catch(() => undefined);
    if (getState().undo?.token !== offer.token) return;
    set({
      undo: result ? { ...offer, count: result.updated_count, status: 'done' } : { ...offer, status: 'failed' },
    });
  }

  const showNew = (): Promise<void> => feed.setQuery({});
  // A host may pass `reload` as a listener, whose event is no change of state.
  const reload = (): Promise<void> => feed.reload();
  return Object.freeze({ ...feed, reload, showNew, setRead: mark, open, readAll, undo });
}
