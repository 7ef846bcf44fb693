import type { Filters, NotificationItem } from '../../contract/http.js';
import { canAct, sendAction, sendUndo, withAction } from './action.js';
import { cannotHaveArrived } from './changes.js';
import type { FeedModel } from './feed.js';
import type { Action, Feed } from './feed-types.js';
import { failsReadFilter, isThread } from './pages.js';
import type { Sync } from './sync.js';

/** A feed's actions that can be undone. */
export function createBulkActions(
  model: FeedModel,
  sync: Sync,
): Pick<Feed, 'readAll' | 'archiveAll' | 'setArchived' | 'undo'> {
  const { getState } = model;
  const setAction = (action: Action): void => model.set(withAction(action));

  /** `rows` are all the rows that it is for, if those are known. They allow an Undo without the server's token. */
  async function run(
    plan: Pick<Action, 'kind' | 'filters' | 'count' | 'id'>,
    rows?: NotificationItem[],
  ): Promise<void> {
    if (!canAct(getState())) return;
    const pending: Action = {
      ...plan,
      rows: rows?.map(({ id, is_read }) => [id, is_read]),
      status: 'pending',
      undo: 'idle',
      time: Date.now(),
    };
    model.setCurrent();
    model.set({ opened: null });
    setAction(pending);
    const outcome = await sync
      .write('all', (client) => sendAction(client, pending))
      .then(
        (result): Partial<Action> => ({
          status: 'done',
          ...(result && { count: result.updated_count, token: result.undo, rows: undefined }),
        }),
        (error): Partial<Action> =>
          cannotHaveArrived(error) ? { status: 'failed', count: 0, rows: undefined } : { status: 'unconfirmed' },
      );
    if (getState().action !== pending) return;
    // Unlike a click, it is not shown ahead of the server: nobody would notice it being taken back.
    if (outcome.status === 'done') model.set({ status: 'loading' });
    setAction({ ...pending, ...outcome });
    await sync.refresh();
  }

  async function markAll(kind: 'read' | 'archive', thread?: string): Promise<void> {
    const { items, total, unread } = getState();
    const filters: Filters = { ...model.getFilters(), thread, as_of: model.getPlace().asOf };
    if (kind === 'read') filters.is_read = false;
    const counted = kind === 'read' ? unread : total;
    const rows = items.filter((item) => !isThread(item) && !failsReadFilter(item, filters.is_read));
    const areAll = !thread && rows.length === counted;
    // `total` takes a thread as one, so it may not be the number of rows.
    const count = areAll || (kind === 'read' && !thread) ? counted : undefined;
    if (counted > 0) await run({ kind, filters, count }, areAll ? rows : undefined);
  }

  async function undo(): Promise<void> {
    const { action, undo } = getState();
    if (!action || !undo || undo.status === 'done' || undo.status === 'pending') return;
    const pending: Action = { ...action, undo: 'pending' };
    setAction(pending);
    const count = await sync.write('all', (client) => sendUndo(client, action)).catch(() => undefined);
    if (getState().action !== pending) return;
    setAction(count === undefined ? { ...action, undo: 'failed' } : { ...action, undo: 'done', count });
  }

  return {
    readAll: (scope) => markAll('read', scope?.thread),
    archiveAll: (scope) => markAll('archive', scope?.thread),
    setArchived(item, archived) {
      const filters = { archived: !archived };
      return run({ kind: archived ? 'archive' : 'unarchive', id: item.id, filters, count: 1 }, [item]);
    },
    undo,
  };
}
