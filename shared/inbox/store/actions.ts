// What a user does in a feed: open a row, mark one, mark all, undo.
import type { NotificationItem } from '../../contract/http.js';
import type { FeedModel } from './feed.js';
import { hrefOf, navigate, openTab, routeTo } from './links.js';
import { setRead } from './marks.js';
import { afterReadAll } from './pages.js';
import type { Sync } from './sync.js';
import type { Feed, InboxOptions, Opened, OpenOptions, OpenOutcome } from './types.js';

/** The feed that a host or an element gets. */
export function createFeed(model: FeedModel, sync: Sync, options: InboxOptions): Feed {
  const { cell } = model;

  function mark(id: string, read: boolean): Promise<boolean> {
    model.currentId = id;
    return setRead(sync, id, read);
  }

  /** Asks for the target and goes there, unless it is no longer wanted by then. */
  async function follow(id: string, isWanted: () => boolean, how: OpenOptions): Promise<Omit<Opened, 'id'>> {
    const target = isWanted() && (await sync.send((client) => client.target(id)).catch(() => undefined));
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

  async function open({ id, ref_type }: NotificationItem, how: OpenOptions = {}): Promise<OpenOutcome> {
    const { epoch } = sync.session;
    const opened: Opened = { id, outcome: 'pending' };
    const isLatest = (): boolean => model.state.opened === opened;
    // Several new tabs may be on their way at once, but this tab can go to one place only.
    const isWanted = how.newTab ? () => epoch === sync.session.epoch : isLatest;
    cell.set({ opened });
    const saved = await mark(id, true);
    const result: Omit<Opened, 'id'> =
      options.family === 'admin' && ref_type
        ? await follow(id, isWanted, how)
        : { outcome: !isWanted() ? 'cancelled' : saved ? 'read' : 'failed' };
    if (isLatest()) cell.set({ opened: { id, ...result } });
    return result.outcome as OpenOutcome;
  }

  async function readAll({ thread }: { thread?: string } = {}): Promise<void> {
    const { status, unread, query } = model.state;
    // Until the feed has loaded, the user has seen nothing that could be marked.
    if (status !== 'ready' || model.state.readAll === 'pending' || unread === 0) return;
    const scope = { category: query.category, type: query.type, severity: query.severity, thread, as_of: model.asOf };
    const { epoch } = sync.session;
    model.currentId = undefined;
    cell.set({ readAll: 'pending', opened: null });
    try {
      // Unlike a click, it is shown only once it has happened: nobody would notice it being taken back.
      const { updated_count: count, undo: token } = await sync.write('all', (client) => client.readAll(scope));
      sync.cell.set({ count: Math.max(0, (sync.cell.getState().count ?? 0) - count) });
      if (model.state.query === query) cell.set(afterReadAll(model.state, count, thread));
      cell.set({ readAll: 'done', undo: token ? { count, token, status: 'idle' } : null });
    } catch {
      if (epoch === sync.session.epoch) cell.set({ readAll: 'failed' });
    }
  }

  async function undo(): Promise<void> {
    const offer = model.state.undo;
    if (!offer || offer.status === 'pending' || offer.status === 'done') return;
    cell.set({ readAll: 'idle', undo: { ...offer, status: 'pending' } });
    const result = await sync.write('all', (client) => client.undoReadAll(offer.token)).catch(() => undefined);
    if (model.state.undo?.token !== offer.token) return;
    cell.set({
      undo: result ? { ...offer, count: result.updated_count, status: 'done' } : { ...offer, status: 'failed' },
    });
  }

  return Object.freeze({
    getState: cell.getState,
    subscribe: cell.subscribe,
    getPlace: () => model.getPlace(),
    setQuery: (change) => model.setQuery(change),
    reload: () => model.reload(),
    showNew: () => model.setQuery({}),
    showThread: (key, page) => model.showThread(key, page),
    setRead: mark,
    open,
    readAll,
    undo,
  } satisfies Feed);
}
