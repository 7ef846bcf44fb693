import { html, nothing, type TemplateResult } from 'lit';
import type { NotificationItem } from '../../contract/http.js';
import type { FeedController } from '../controllers/feed.js';
import type { View } from './common.js';
import { icon } from './icons.js';

/**
 * A row's buttons. The dot, which marks it read or unread, is always there. Archive and mute show on hover or focus,
 * and on a touch screen behind one button.
 */
export function renderActions(view: View, list: FeedController, item: NotificationItem): TemplateResult {
  const { messages } = view;
  const { id, type } = item;
  const isArchived = Boolean(list.feed?.getState().query.archived);
  const toggleLabel = item.is_read ? messages.markUnread : messages.markRead;
  const canMute = view.labels?.types.some((info) => info.type === type && info.can_mute);
  const isMuted = Boolean(view.state?.mutedTypes?.includes(type));
  const toggleRead = (): void => {
    list.mutedFrom = undefined;
    void list.feed?.setRead(id, !item.is_read);
  };
  const toggleMuted = (): void => {
    list.mutedFrom = id;
    void view.inbox?.setMuted(type, !isMuted);
  };
  const tool = (part: string, label: string, press: () => unknown, isPressed?: boolean): TemplateResult =>
    html`<button part=${part} class="icon" title=${label} aria-label=${label} aria-pressed=${isPressed ?? nothing}
      aria-describedby="title-${id}" @click=${press}>${icon(part)}</button>`;
  const dot = html`<button part="toggle-read" class="icon" title=${toggleLabel} aria-label=${toggleLabel}
    aria-describedby="title-${id}" @click=${toggleRead}></button>`;
  const archive = isArchived
    ? tool('unarchive', messages.unarchive, () => list.setArchived(item, false))
    : tool('archive', messages.archive, () => list.setArchived(item, true));

  return html`<div class="actions">
      ${isArchived ? nothing : dot}
      <button part="more" class="icon" aria-label=${messages.moreActions} aria-expanded=${list.menuId === id}
        aria-describedby="title-${id}" @click=${() => list.toggleMenu(id)}>${icon('more')}</button>
    </div>
    <div class="tools" ?data-open=${list.menuId === id}>
      ${canMute ? tool('mute', messages.mute, toggleMuted, isMuted) : nothing}${archive}
    </div>`;
}
