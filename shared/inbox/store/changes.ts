// Marks and mutes are shown at once. A mark stays in the state as a `Change` until it is known to be saved.
import { hasStatus } from '../client.js';
import type { Sync } from './sync.js';
import type { Change } from './types.js';

/** Whether a request that failed is sure to have changed nothing. */
export function cannotHaveArrived(error: unknown): boolean {
  return hasStatus(error, 401) || globalThis.navigator?.onLine === false;
}

/** Records how far a mark has got. No `change` says that it is over. */
function record(sync: Sync, id: string, change?: Change): void {
  const marks = new Map(sync.cell.getState().marks);
  if (change) marks.set(id, change);
  else marks.delete(id);
  sync.cell.set({ marks });
}

/**
 * Shows a notification as read or unread at once, and tells the server. It resolves to false if what was shown was
 * not saved. A mark that cannot have arrived is then taken back at once. Any other is `unconfirmed`.
 */
export async function setRead(sync: Sync, id: string, read: boolean): Promise<boolean> {
  const isChange = sync.showRead(id, read) || sync.cell.getState().marks.get(id)?.value === read;
  const pending: Change = { value: read, status: 'pending' };
  let failure: Change | undefined;
  record(sync, id, pending);
  try {
    // It is sent even if it changes nothing here, since this window may be out of date.
    await sync.write(id, (client) => (read ? client.markRead(id) : client.markUnread(id)));
  } catch (error) {
    if (isChange) failure = { value: read, status: cannotHaveArrived(error) ? 'failed' : 'unconfirmed' };
  }
  // A later mark, or another user, may have taken its place.
  if (sync.cell.getState().marks.get(id) === pending) {
    if (failure?.status === 'failed') sync.showRead(id, !read);
    record(sync, id, failure);
  }
  return !failure;
}

/** Shows a type as muted or not at once, tells the server, and takes it back if that fails. */
export async function setMuted(sync: Sync, type: string, muted: boolean): Promise<boolean> {
  const withType = (types: string[], included: boolean): string[] =>
    types.filter((other) => other !== type).concat(included ? type : []);
  const show = (included: boolean): void => {
    const { mutedTypes } = sync.cell.getState();
    sync.cell.set({ mutedTypes: mutedTypes && withType(mutedTypes, included) });
  };
  const isSameUser = sync.session.pin();
  show(muted);
  try {
    await sync.write('preferences', async (client) => {
      // The server replaces the whole list, so it is read first: another device may have changed it.
      const { muted_types } = await client.preferences();
      await client.setPreferences({ muted_types: withType(muted_types, muted) });
    });
    return true;
  } catch {
    if (isSameUser()) show(!muted);
    return false;
  }
}
