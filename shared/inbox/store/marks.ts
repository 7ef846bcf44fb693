import type { UnreadSummary } from '../../contract/http.js';
import { hasStatus } from '../client.js';
import type { Sync } from './sync.js';

/** Shows a notification as read or unread in every feed and count, and returns whether that changed anything. */
function showRead(sync: Sync, id: string, read: boolean): boolean {
  const item = [...sync.feeds].map((feed) => feed.showRead(id, read)).find(Boolean);
  if (!item) return false;
  const adjust = (unread = 0): number => Math.max(0, unread + (read ? -1 : 1));
  const { count, summary } = sync.cell.getState();
  const adjustSummary = (counts: UnreadSummary): UnreadSummary => ({
    ...counts,
    total: adjust(counts.total),
    [item.category]: adjust(counts[item.category]),
  });
  sync.cell.set({ count: adjust(count ?? 0), summary: summary && adjustSummary(summary) });
  return true;
}

/**
 * Shows a notification as read or unread at once, and tells the server. It resolves to false if what was shown was
 * not saved. A mark that cannot have arrived is then taken back at once. For any other, the next refresh decides, and
 * takes it back if it fails too.
 */
export async function setRead(sync: Sync, id: string, read: boolean): Promise<boolean> {
  const isChange = showRead(sync, id, read) || sync.unconfirmed.has(id);
  sync.unconfirmed.delete(id);
  try {
    // It is sent even if it changes nothing here, since this window may be out of date.
    await sync.write(id, (client) => (read ? client.markRead(id) : client.markUnread(id)));
    return true;
  } catch (error) {
    if (!isChange) return true;
    const takeBack = (): void => void showRead(sync, id, !read);
    if (hasStatus(error, 401) || globalThis.navigator?.onLine === false) takeBack();
    else sync.unconfirmed.set(id, takeBack);
    return false;
  }
}

/** Shows a type as muted or not at once, tells the server, and takes it back if that fails. */
export async function setMuted(sync: Sync, type: string, muted: boolean): Promise<boolean> {
  const withType = (types: string[], included: boolean): string[] =>
    types.filter((other) => other !== type).concat(included ? type : []);
  const show = (included: boolean): void => {
    const { mutedTypes } = sync.cell.getState();
    sync.cell.set({ mutedTypes: mutedTypes && withType(mutedTypes, included) });
  };
  const { epoch } = sync.session;
  show(muted);
  sync.labels.expirePreferences();
  try {
    await sync.write('preferences', async (client) => {
      // The server replaces the whole list, so it is read first: another device may have changed it.
      const { muted_types } = await client.preferences();
      await client.setPreferences({ muted_types: withType(muted_types, muted) });
    });
    return true;
  } catch {
    if (epoch === sync.session.epoch) show(!muted);
    return false;
  }
}
