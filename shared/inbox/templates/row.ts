import { html, nothing, type TemplateResult } from 'lit';
import type { NotificationItem } from '../../contract/http.js';
import type { FeedController } from '../controllers/feed.js';
import { exactTime, relativeTime } from '../times.js';
import type { View } from './common.js';
import { icon } from './icons.js';
import { renderActions } from './row-actions.js';
import { type RowState, rowState } from './row-state.js';

const MIDDLE_BUTTON = 1;
/** A click on one of these does not open the row. */
const OWN_CONTROLS = 'a,.actions,.tools,[part=show-more],.thread-controls,[part=item-actions]';

/** The line under a row that says what came of opening or changing it. */
function renderNotice({ messages }: View, state: RowState, blockedHref?: string): unknown {
  // A click on the retry button opens the row, like any other click on it.
  const retry = blockedHref
    ? html`<a class="link" href=${blockedHref} target="_blank" rel="noopener">${messages.newTab}</a>`
    : html`<button class="link">${messages.retry}</button>`;
  const notices: { [State in RowState]?: [text: string, more?: unknown] } = {
    unsaved: [messages.saveFailed],
    'opened-unsaved': [messages.saveFailed, retry],
    unavailable: [messages.unavailable],
    'unavailable-unsaved': [messages.unavailable, messages.saveFailed],
    'open-failed': [messages.openFailed, retry],
    muted: [messages.muted],
  };
  const notice = notices[state];
  return notice && html`<p part="notice">${notice[0]} ${notice[1]}</p>`;
}

/** One notification. Its title is the button, and a click anywhere on the row counts as a click on that. */
export function renderRow(
  view: View,
  list: FeedController,
  item: NotificationItem,
  threadControls?: TemplateResult,
): TemplateResult {
  const { messages, locale } = view;
  const { id, severity, body, created_at } = item;
  const { opened: lastOpened, action, status } = list.feed?.getState() ?? {};
  const opened = lastOpened?.id === id ? lastOpened : undefined;
  const isActedOn = action?.id === id || (item.thread && action?.filters.thread === item.thread.key);
  const isBeingMoved = isActedOn && action?.kind !== 'read' && (action?.status === 'pending' || status === 'loading');
  const state = isBeingMoved ? 'saving' : rowState(view, item, opened, list.mutedFrom === id);
  const text = list.textOf(id);
  const isBusy = state === 'opening' || state === 'saving';
  const isUrgent = severity === 'error' || severity === 'critical';
  const category = view.labels?.categories.find((info) => info.category === item.category);
  const content = list.contentOf(id);
  const exact = exactTime(created_at, locale);
  const parts = ['item', item.is_read ? 'read' : 'unread', severity, opened && 'opened'];

  function onClick(event: MouseEvent): void {
    const target = event.target as Element;
    const isOnControl = event.composedPath().some((node) => (node as Element).matches?.(OWN_CONTROLS));
    if (event.button > MIDDLE_BUTTON || isOnControl) return;
    // Dragging across the text to copy an order number is not a click.
    if (!event.button && !target.closest('button') && String(getSelection())) return;
    // The retry button is about to go, and would take the focus with it.
    (event.currentTarget as Element).querySelector('button')?.focus({ preventScroll: true });
    if (state !== 'opening') void list.openRow(item, event.ctrlKey || event.metaKey || event.button === MIDDLE_BUTTON);
  }

  // The middle button would otherwise start the browser's own scrolling.
  const onMouseDown = (event: MouseEvent): unknown => event.button === MIDDLE_BUTTON && event.preventDefault();

  return html`<li part=${parts.filter(Boolean).join(' ')} data-id=${id} ?data-urgent=${isUrgent} ?data-whole=${text === 'whole'} aria-busy=${isBusy}
    @click=${onClick} @auxclick=${onClick} @mousedown=${onMouseDown}>
    ${content?.leading ? html`<slot part="item-leading" name="leading-${id}"></slot>` : html`<span part="item-icon">${icon(isUrgent ? 'alert' : category?.icon)}</span>`}
    <div class="text">
      <button part="item-title" aria-describedby="${body && `body-${id} `}meta-${id}">
        ${item.is_read ? nothing : html`<span class="visually-hidden">${messages.unread}: </span>`}
        <span id="title-${id}" dir="auto">${item.title}</span>
      </button>
      ${body && html`<p part="item-body" id="body-${id}" dir="auto">${body}</p>`}
      <p part="item-meta" id="meta-${id}">
        ${severity === 'info' ? nothing : html`<span part="severity">${messages[severity]}</span>`}
        ${category && html`<span class="category">${category.label}</span>`}
        <time datetime=${created_at} title=${exact}>${opened ? exact : (relativeTime(created_at, locale) ?? messages.justNow)}</time>
        ${text && html`<button part="show-more" aria-describedby="title-${id}" @click=${() => list.toggleText(id)}>${text === 'cut' ? messages.showMore : messages.showLess}</button>`}
        <span role="status">${isBusy ? messages[state] : nothing}</span>
      </p>
      <div role="status">${renderNotice(view, state, opened?.blockedHref)}</div>
      ${content?.actions ? html`<slot part="item-actions" name="actions-${id}"></slot>` : nothing}
      ${threadControls}
    </div>
    ${renderActions(view, list, item)}
  </li>`;
}
