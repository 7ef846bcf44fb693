import { html, nothing, type TemplateResult } from 'lit';
import type { Locale } from '../../contract/constants.js';
import type { NotificationItem } from '../../contract/http.js';
import { MESSAGES } from '../messages.js';
import type { FeedState } from '../store/types.js';
import { exactTime, relativeTime } from '../times.js';
import { icon } from './icons.js';

/** One notification. Its title is the button, and a click anywhere on the row counts as a click on that. */
export function renderItem(
  item: NotificationItem,
  opened: FeedState['opened'],
  locale: Locale,
  open: (item: NotificationItem) => void,
): TemplateResult {
  const words = MESSAGES[locale];
  const outcome = opened?.id === item.id ? opened.outcome : undefined;
  const urgent = item.severity === 'error' || item.severity === 'critical';
  const exact = exactTime(item.created_at, locale);
  const parts = ['item', item.is_read ? 'read' : 'unread', item.severity, outcome && 'opened'];
  const notice = outcome === 'unavailable' ? words.unavailable : outcome === 'failed' ? words.openFailed : undefined;

  function onClick(event: MouseEvent): void {
    const row = event.currentTarget as HTMLElement;
    // Dragging across the text to copy an order number is not a click.
    if (!(event.target as Element).closest('button') && String(getSelection())) return;
    // The retry button is about to go, and would take the focus with it.
    row.querySelector('button')?.focus({ preventScroll: true });
    if (outcome !== 'pending') open(item);
  }

  return html`<li part=${parts.filter(Boolean).join(' ')} ?data-urgent=${urgent} ?data-busy=${outcome === 'pending'}
    @click=${onClick}>
    <span part="item-icon">${icon(urgent ? 'alert' : item.category)}</span>
    <div class="text">
      <button part="item-title" aria-describedby="body-${item.id} meta-${item.id}">${
        item.is_read ? nothing : html`<span class="unseen">${words.unread}: </span>`
      }<span dir="auto">${item.title}</span></button>
      <p part="item-body" id="body-${item.id}" dir="auto">${item.body}</p>
      <p part="item-meta" id="meta-${item.id}">
        ${item.severity === 'info' ? nothing : html`<span part="severity">${words.severities[item.severity]}</span>`}
        <span class="category">${words.categories[item.category]}</span>
        <time datetime=${item.created_at} title=${exact}>${outcome ? exact : relativeTime(item.created_at, locale)}</time>
      </p>
      <div role="status">${
        notice &&
        html`<p part="notice">${notice} ${outcome === 'failed' ? html`<button class="link">${words.retry}</button>` : nothing}</p>`
      }</div>
    </div>
  </li>`;
}
