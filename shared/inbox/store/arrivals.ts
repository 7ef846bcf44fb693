import type { ListQuery, NotificationItem, NotificationPage } from '../../contract/http.js';
import type { InboxClient } from '../client.js';
import { createCell } from './cell.js';
import { includesId } from './pages.js';
import type { Source } from './source.js';
import type { Sync } from './sync.js';
import type { Inbox } from './types.js';

/** The largest page that the server gives. */
const BATCH_SIZE = 50;
/** How far down the unread rows an arrival is looked for. One that took long to be committed is not at the top. */
const MAX_PAGES = 10;

/** Makes `onArrive`. What is new is decided by the server's `as_of`, since neither ids nor times follow commits. */
export function createArrivals(sync: Sync): Inbox['onArrive'] {
  /** The newest unread row, as of the last refresh. */
  let last: NotificationPage | undefined;

  async function findArrivals(client: InboxClient): Promise<[NotificationPage, NotificationItem[]]> {
    const { tenant } = sync.cell.getState();
    const since = last?.as_of;
    // A muted row arrives as read.
    const listUnread = (query: ListQuery): Promise<NotificationPage> =>
      client.list({ tenant, is_read: false, ...query });
    const latest = await listUnread({ since, page_size: 1 });
    const wanted = Math.min(latest.arrived ?? 0, BATCH_SIZE);
    const before: NotificationItem[] = [];
    const added: NotificationItem[] = [];
    for (let page = 1; added.length < wanted && page <= MAX_PAGES; page++) {
      const now = await listUnread({ as_of: latest.as_of, page, page_size: BATCH_SIZE });
      before.push(...(await listUnread({ as_of: since, page, page_size: BATCH_SIZE })).items);
      added.push(...now.items.filter((item) => !includesId(before, item.id)));
      if (!now.next_cursor) break;
    }
    return [latest, added.slice(0, wanted)];
  }

  const source: Source = {
    hasCount: true,
    inBackground: true,
    load: (client, accept) =>
      accept(findArrivals(client), ([latest, items]) => {
        last = latest;
        sync.showCount(latest.unread_count, []);
        if (items.length > 0) batches.set({ items });
      }),
    forget() {
      last = undefined;
    },
    snapshot: () => last?.items,
  };
  const batches = createCell({ items: [] as NotificationItem[] }, () => sync.watch(source));

  return (listener) => {
    let isListening = true;
    const unsubscribe = batches.subscribe(({ items }) => isListening && listener(items));
    return () => {
      isListening = false;
      // A listener that replaces this one in the same turn, as in a React effect, then misses nothing.
      setTimeout(unsubscribe);
    };
  };
}
