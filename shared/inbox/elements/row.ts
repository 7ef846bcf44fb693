import { html, nothing, type TemplateResult } from 'lit';
import type { NotificationItem } from '../../contract/http.js';
import type { Opened } from '../store/types.js';
import { exactTime, relativeTime } from '../times.js';
import { icon } from './icons.js';
import type { View } from './view.js';

const MIDDLE_BUTTON = 1;

/** What a row's controls do. */
export interface RowActions {
  open(item: NotificationItem, newTab: boolean): void;
  setRead(item: NotificationItem, read: boolean): void;
}

/** The line under a row that says what came of opening or changing it. */
function renderNotice({ words, saving }: View, item: NotificationItem, opened: Opened | undefined): unknown {
  const notice = (text: string, action?: TemplateResult): TemplateResult =>
    html`<p part="notice">${text} ${action}</p>`;
  if (saving?.subject === item.id) {
    if (saving.status === 'failed') return notice(words.saveFailed);
    if (saving.status === 'done' && saving.confirmation) return notice(saving.confirmation);
  }
  if (opened?.outcome === 'unavailable') return notice(words.unavailable);
  if (opened?.outcome !== 'failed') return nothing;
  // A click on the retry button opens the row, like any other click on it.
  const action = opened.blockedHref
    ? html`<a class="link" href=${opened.blockedHref} target="_blank" rel="noopener">${words.newTab}</a>`
    : html`<button class="link">${words.retry}</button>`;
  return notice(item.ref_type ? words.openFailed : words.saveFailed, action);
}

/** The buttons at a row's end: mute, if its type allows that, and the dot that marks it read or unread. */
function renderActions(view: View, item: NotificationItem, actions: RowActions): TemplateResult {
  const { words } = view;
  const { id, type } = item;
  const toggleLabel = item.is_read ? words.markUnread : words.markRead;
  const canMute = view.labels?.types.some((info) => info.type === type && info.can_mute);
  const isMuted = Boolean(view.state?.mutedTypes?.includes(type));
  const mute = html`<button part="mute" class="icon" title=${words.mute} aria-label=${words.mute} aria-pressed=${isMuted}
    aria-describedby="title-${id}" @click=${() => view.setMuted(id, type, !isMuted)}>${icon('mute')}</button>`;
  return html`<div class="actions">
    <button part="toggle-read" class="icon" title=${toggleLabel} aria-label=${toggleLabel} aria-describedby="title-${id}"
      @click=${() => actions.setRead(item, !item.is_read)}></button>
    ${canMute ? mute : nothing}
  </div>`;
}

/** One notification. Its title is the button, and a click anywhere on the row counts as a click on that. */
export function renderRow(
  view: View,
  item: NotificationItem,
  lastOpened: Opened | null,
  actions: RowActions,
  threadControls?: TemplateResult,
): TemplateResult {
  const { words, locale, saving } = view;
  const { id, severity, created_at } = item;
  const opened = lastOpened?.id === id ? lastOpened : undefined;
  const isOpening = opened?.outcome === 'pending';
  const isSaving = saving?.subject === id && saving.status === 'pending';
  const isUrgent = severity === 'error' || severity === 'critical';
  const category = view.labels?.categories.find((info) => info.category === item.category);
  const exact = exactTime(created_at, locale);
  const parts = ['item', item.is_read ? 'read' : 'unread', severity, opened && 'opened'];

  function onClick(event: MouseEvent): void {
    const target = event.target as Element;
    if (event.button > MIDDLE_BUTTON || target.closest('a,.actions,.thread-controls')) return;
    // Dragging across the text to copy an order number is not a click.
    if (!event.button && !target.closest('button') && String(getSelection())) return;
    // The retry button is about to go, and would take the focus with it.
    (event.currentTarget as Element).querySelector('button')?.focus({ preventScroll: true });
    if (!isOpening) actions.open(item, event.ctrlKey || event.metaKey || event.button === MIDDLE_BUTTON);
  }

  // The middle button would otherwise start the browser's own scrolling.
  const onMouseDown = (event: MouseEvent): unknown => event.button === MIDDLE_BUTTON && event.preventDefault();

  return html`<li part=${parts.filter(Boolean).join(' ')} ?data-urgent=${isUrgent} aria-busy=${isOpening || isSaving}
    @click=${onClick} @auxclick=${onClick} @mousedown=${onMouseDown}>
    <span part="item-icon">${icon(isUrgent ? 'alert' : category?.icon)}</span>
    <div class="text">
      <button part="item-title" aria-describedby="body-${id} meta-${id}">
        ${item.is_read ? nothing : html`<span class="visually-hidden">${words.unread}: </span>`}
        <span id="title-${id}" dir="auto">${item.title}</span>
      </button>
      <p part="item-body" id="body-${id}" dir="auto">${item.body}</p>
      <p part="item-meta" id="meta-${id}">
        ${severity === 'info' ? nothing : html`<span part="severity">${words[severity]}</span>`}
        ${category && html`<span class="category">${category.label}</span>`}
        <time datetime=${created_at} title=${exact}>${opened ? exact : (relativeTime(created_at, locale) ?? words.justNow)}</time>
        <span role="status">${isOpening ? words.opening : isSaving ? words.saving : nothing}</span>
      </p>
      <div role="status">${renderNotice(view, item, opened)}</div>
      ${threadControls}
    </div>
    ${renderActions(view, item, actions)}
  </li>`;
}
