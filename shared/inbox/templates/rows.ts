import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { NotificationItem, Thread } from '../../contract/http.js';
import type { FeedController } from '../controllers/feed.js';
import { reveal } from '../controllers/scrolling.js';
import type { Feed, ThreadState } from '../store/feed-types.js';
import { linkButton, renderLoadError, renderLoading, type View } from './common.js';
import { icon } from './icons.js';
import { renderPager } from './pager.js';
import { renderRow } from './row.js';

/** A feed's page: a row for each notification or thread, and under the expanded thread its other rows. */
export function renderRows(view: View, list: FeedController, feed: Feed): TemplateResult {
  const { messages } = view;
  const { items, status, readAll, thread: expanded } = feed.getState();

  function renderThreadControls({ key, count, unread }: Thread): TemplateResult {
    const isExpanded = key === expanded?.key;
    const readThread = (): unknown => feed.readAll({ thread: key });
    return html`<div class="thread-controls">
      <button part="thread-toggle" aria-expanded=${isExpanded} ?data-unread=${unread > 0}
        @click=${() => feed.showThread(isExpanded ? undefined : key)}>${messages.threadCount(count)}${icon('down')}</button>
      ${unread ? linkButton('thread-read', messages.readThread(unread), readThread, readAll !== 'pending') : nothing}
    </div>`;
  }

  function renderThread(newest: NotificationItem, thread: ThreadState): TemplateResult {
    const others = thread.items.filter(({ id }) => id !== newest.id);
    const goTo = async (page: number, pager: Element): Promise<void> => {
      await feed.showThread(thread.key, page);
      const toggle = pager.closest('li')?.previousElementSibling?.querySelector<HTMLElement>('[aria-expanded]');
      toggle?.focus({ preventScroll: true });
      if (toggle) reveal(toggle);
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
    const thread = item.thread && item.thread.count > 1 ? item.thread : undefined;
    return html`${renderRow(view, list, item, thread && renderThreadControls(thread))}
      ${thread && thread.key === expanded?.key ? renderThread(item, expanded) : nothing}`;
  }

  // A thread keeps its elements, and so the focus, when a newer row comes to stand for it.
  return html`<ul part="list" role="list" aria-busy=${status === 'loading'}>
    ${repeat(items, ({ id, thread }) => (thread ? `thread ${thread.key}` : id), renderItem)}
  </ul>`;
}
