import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { NotificationItem, Thread } from '../../contract/http.js';
import type { FeedController } from '../controllers/feed.js';
import { reveal } from '../controllers/scrolling.js';
import type { Feed, ThreadState } from '../store/feed-types.js';
import { isThread } from '../store/pages.js';
import { linkButton, renderLoadError, renderLoading, type View } from './common.js';
import { icon } from './icons.js';
import { noticesOf } from './notices.js';
import { renderPager } from './pager.js';
import { renderRow } from './row.js';

type Entry = [key: string, content: unknown];

/** A feed's page: a row for each notification or thread, and under the expanded thread its other rows. */
export function renderRows(view: View, list: FeedController, feed: Feed): TemplateResult {
  const { messages } = view;
  const { items, status, thread: expanded } = feed.getState();
  const notices = noticesOf(view, list, feed);

  function renderThreadControls({ key, count, unread }: Thread): TemplateResult {
    const isExpanded = key === expanded?.key;
    const readThread = (): unknown => feed.readAll({ thread: key });
    return html`<div class="thread-controls">
      <button part="thread-toggle" aria-expanded=${isExpanded} ?data-unread=${unread > 0}
        @click=${() => feed.showThread(isExpanded ? undefined : key)}>${messages.threadCount(count)}${icon('down')}</button>
      ${unread ? linkButton('thread-read', messages.readThread(unread), readThread, list.canAct()) : nothing}
    </div>`;
  }

  function renderThread(newest: NotificationItem, thread: ThreadState): TemplateResult {
    const others = thread.items.filter(({ id }) => id !== newest.id);
    const goTo = async (page: number, pager: Element): Promise<void> => {
      await feed.showThread(thread.key, page);
      // The pager is sticky, so it keeps its place and the focus while the new page is read from its top.
      const firstRow = pager.closest('li')?.querySelector('li');
      if (firstRow) reveal(firstRow);
    };
    const rows = html`<ul role="list" aria-busy=${thread.status === 'loading'}>
      ${repeat(
        others,
        ({ id }) => id,
        (item) => renderRow(view, list, item),
      )}
    </ul>`;
    const standIn = (): TemplateResult =>
      thread.status === 'error'
        ? renderLoadError(view, () => feed.showThread(thread.key, thread.page))
        : renderLoading();
    return html`<li part="thread">
      ${others.length || thread.status === 'ready' ? rows : standIn()}${renderPager(view, thread.page, thread.pageCount, goTo)}
    </li>`;
  }

  function renderItem(item: NotificationItem): TemplateResult {
    const thread = isThread(item) ? item.thread : undefined;
    return html`${renderRow(view, list, item, thread ? renderThreadControls(thread) : undefined)}
      ${thread && thread.key === expanded?.key ? renderThread(item, expanded) : nothing}`;
  }

  // A thread keeps its elements, and so the focus, when a newer row comes to stand for it.
  const entries = items.map((item): Entry => [item.thread ? `thread ${item.thread.key}` : item.id, renderItem(item)]);
  for (const { name, content, index } of notices) {
    if (index === undefined || content === nothing) continue;
    entries.splice(index, 0, [name, html`<li class="in-place"><div role="status">${content}</div></li>`]);
  }
  return html`<ul part="list" role="list" aria-busy=${status === 'loading'}>
    ${repeat(
      entries,
      ([key]) => key,
      ([, content]) => content,
    )}
  </ul>`;
}
