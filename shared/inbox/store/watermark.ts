import type { Category } from '../../contract/constants.js';
import type { NotificationItem } from '../../contract/http.js';
import type { InboxClient } from '../client.js';

/** How far the inbox had got at the last refresh. Read-all goes this far and no further. */
export interface Watermark {
  /** The highest id seen. Ids can exceed 2^53. */
  id: bigint;
  /** The latest `created_at` seen, in milliseconds. */
  time: number;
  /** How many were unread, if that was too many to see every id; otherwise 0. */
  unseen: number;
}

/** The watermark of an inbox of which nothing has been seen. */
export const NO_WATERMARK: Watermark = { id: 0n, time: 0, unseen: 0 };

/** The longest page of unread notifications that the server gives. */
export const UNREAD = { is_read: false, page_size: 50 } as const;

/** The watermark once `items` have been seen too. */
export function raise(mark: Watermark, items: NotificationItem[]): Watermark {
  return {
    ...mark,
    id: items.reduce((highest, { id }) => (BigInt(id) > highest ? BigInt(id) : highest), mark.id),
    time: Math.max(mark.time, ...items.map((item) => Date.parse(item.created_at))),
  };
}

/**
 * Marks as read what was there at the watermark, and returns how many that was and the last `up_to_id`.
 *
 * One request does it unless history was imported: those rows are old, so they sort beyond the page that was seen,
 * and yet their ids are high. They are what is then still unread and no newer than the watermark.
 */
export async function readUpTo(
  client: InboxClient,
  mark: Watermark,
  category: Category[] | undefined,
): Promise<{ count: number; id: bigint }> {
  let count = 0;
  for (let { id } = mark; ; ) {
    count += (await client.readAll({ category, up_to_id: String(id) })).updated_count;
    if (count >= mark.unseen) return { count, id };
    const { items, total } = await client.list({ ...UNREAD, category });
    // An import runs from old to new or from new to old, so its highest id is at one end of the list.
    const page = Math.ceil(total / UNREAD.page_size);
    if (page > 1) items.push(...(await client.list({ ...UNREAD, category, page })).items);
    const history = items.filter((item) => Date.parse(item.created_at) <= mark.time);
    const next = raise(mark, history).id;
    if (next <= id) return { count, id };
    id = next;
  }
}
