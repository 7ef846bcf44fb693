// Read-all, archiving and their Undo. A feed has one `Action`, the last, and all that it says of them follows from that.
import type { ReadAllResult } from '../../contract/http.js';
import type { InboxClient } from '../client.js';
import type { Action, FeedState } from './feed-types.js';
import { countRows } from './pages.js';

/** The action, with what follows from it. */
export function withAction(action: Action | null = null): Pick<FeedState, 'action' | 'readAll' | 'undo'> {
  const status = action?.kind === 'read' ? action.status : 'idle';
  const canUndo = action?.status === 'done' && (action.token || action.id);
  return {
    action,
    readAll: status === 'unconfirmed' ? 'failed' : status,
    undo: canUndo ? { count: action.count ?? 0, status: action.undo } : null,
  };
}

/** Whether a feed takes an action now. Until it has loaded the user has seen nothing, and it takes one at a time. */
export function canAct({ status, action }: FeedState): boolean {
  return status === 'ready' && action?.status !== 'pending' && action?.undo !== 'pending';
}

/** Carries out an action. One for a single row has no result. */
export async function sendAction(
  client: InboxClient,
  { kind, id, filters, token }: Action,
): Promise<ReadAllResult | null> {
  if (kind === 'read') return client.readAll(filters, token);
  return id ? client[kind](id) : client.archiveAll(filters, token);
}

/** Takes an action back, and gives the number of rows. */
export async function sendUndo(client: InboxClient, { kind, token, id = '', wasRead }: Action): Promise<number> {
  if (token) return (await (kind === 'read' ? client.undoReadAll : client.undoArchiveAll)(token)).updated_count;
  const inverse = kind === 'archive' ? client.unarchive : client.archive;
  // Marking a row unread also brings it back from the archive.
  await (wasRead ? inverse : client.markUnread)(id);
  return 1;
}

/** The action as it stands now. A failure may have been only a lost answer, or may have been made good since. */
export async function checkAction(client: InboxClient, action: Action | null): Promise<Action | null> {
  const isDone = action?.status === 'done';
  if (!action || (isDone && (action.undo === 'idle' || action.undo === 'done'))) return action;
  const { count = 1 } = action;
  const rows = await countRows(client, action.filters, action.id);
  // Rows also change one by one, so one row proves nothing. An undo has happened if all are back.
  if (isDone) return { ...action, undo: rows >= count ? 'done' : 'failed' };
  // An action has happened if most rows have gone. Once it has failed, it takes all of them.
  const fewerThan = action.status === 'failed' ? 1 : count / 2;
  return { ...action, status: rows < fewerThan ? 'done' : 'failed' };
}
