import type { Filters } from '../../contract/http.js';
import { canAct, sendAction, sendUndo, withAction } from './action.js';
import { cannotHaveArrived } from './changes.js';
import type { FeedModel } from './feed.js';
import type { Action, Feed } from './feed-types.js';
import type { Sync } from './sync.js';

/** A feed's actions that can be undone. */
export function createBulkActions(
  model: FeedModel,
  sync: Sync,
): Pick<Feed, 'readAll' | 'archiveAll' | 'setArchived' | 'undo'> {
  const { getState } = model;
  const setAction = (action: Action): void => model.set(withAction(action));

  async function run(plan: Omit<Action, 'status' | 'undo' | 'time'>): Promise<void> {
    if (!canAct(getState())) return;
    const pending: Action = { ...plan, status: 'pending', undo: 'idle', time: Date.now() };
    model.setCurrent();
    model.set({ opened: null });
    setAction(pending);
    const outcome = await sync
      .write('all', async (client) => {
        // The answer may be lost, so the Undo is chosen beforehand: the `as_of` of a list that is read now.
        const list = plan.id ? undefined : client.list({ tenant: plan.filters.tenant, page_size: 1 });
        pending.token = (await list?.catch(() => undefined))?.as_of;
        return sendAction(client, pending);
      })
      .then(
        (result): Partial<Action> => ({
          status: 'done',
          ...(result && { count: result.updated_count, token: result.undo }),
        }),
        (error): Partial<Action> =>
          cannotHaveArrived(error) ? { status: 'failed', count: 0 } : { status: 'unconfirmed' },
      );
    if (getState().action !== pending) return;
    // Unlike a click, it is not shown ahead of the server: nobody would notice it being taken back.
    if (outcome.status === 'done') model.set({ status: 'loading' });
    setAction({ ...pending, ...outcome });
    await sync.refresh();
  }

  async function markAll(kind: 'read' | 'archive', thread?: string): Promise<void> {
    const { total, unread } = getState();
    const filters: Filters = { ...model.getFilters(), thread, as_of: model.getPlace().asOf };
    if (kind === 'read') filters.is_read = false;
    // `total` takes a thread as one, so only read-all knows its number of rows beforehand.
    const count = kind === 'read' && !thread ? unread : undefined;
    if (kind === 'read' ? unread : total) await run({ kind, filters, count });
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
    setArchived: ({ id, is_read }, archived) =>
      run({
        kind: archived ? 'archive' : 'unarchive',
        id,
        wasRead: is_read,
        filters: { archived: !archived },
        count: 1,
      }),
    undo,
  };
}
