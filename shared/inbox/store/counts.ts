import type { Family } from '../../contract/constants.js';
import type { NotificationItem } from '../../contract/http.js';
import type { Cell } from './cell.js';
import { adjustUnread } from './pages.js';
import { isFeed, type Source } from './source.js';
import type { InboxState } from './types.js';

/** The badge's count, the counts by category, and the marks that they show ahead of the server. */
export interface Counts {
  source: Source;
  /** Shows the unread count, and settles the marks by the rows that came with it. */
  showCount(count: number, rows: NotificationItem[]): void;
  /** Shows a notification as read or unread in every feed and count, and returns whether that changed anything. */
  showRead(id: string, read: boolean): boolean;
}

/** They are kept in `cell`. `sources` are all that are watched. */
export function createCounts(cell: Cell<InboxState>, sources: ReadonlySet<Source>, family: Family): Counts {
  /** A mark that its row agrees with is over, and any other has failed, unless the refresh gave up waiting for it. */
  function showCount(count: number | null, rows: NotificationItem[]): void {
    const marks = new Map(cell.getState().marks);
    for (const [id, { value, status }] of marks) {
      if (rows.some((row) => row.id === id && row.is_read === value)) marks.delete(id);
      else if (status !== 'pending') marks.set(id, { value, status: 'failed' });
    }
    cell.set({ count, marks });
  }

  function showRead(id: string, read: boolean): boolean {
    const item = [...sources].map((source) => source.showRead?.(id, read)).find(Boolean);
    if (!item) return false;
    const adjust = (unread = 0): number => adjustUnread(unread, read);
    const { count, summary } = cell.getState();
    cell.set({
      count: adjust(count ?? 0),
      summary: summary && { ...summary, total: adjust(summary.total), [item.category]: adjust(summary[item.category]) },
    });
    return true;
  }

  const source: Source = {
    inBackground: true,
    load(client, accept, loading) {
      const { tenant } = cell.getState();
      if (![...sources].some(isFeed)) cell.set({ summary: null });
      if (!loading.some(({ hasCount }) => hasCount)) {
        return accept(client.unreadCount({ tenant }), ({ count }) => showCount(count, []));
      }
      if (family !== 'admin' || !loading.some(isFeed)) return undefined;
      return accept(client.unreadSummary({ tenant }), (summary) => cell.set({ summary }));
    },
    fail() {
      for (const [id, { value, status }] of cell.getState().marks) if (status === 'unconfirmed') showRead(id, !value);
      showCount(cell.getState().count, []);
    },
    snapshot: () => cell.getState().count,
  };
  return { source, showCount, showRead };
}
