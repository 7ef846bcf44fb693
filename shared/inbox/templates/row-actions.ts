import { html, nothing, type TemplateResult } from 'lit';
import type { NotificationItem } from '../../contract/http.js';
import type { FeedController } from '../controllers/feed.js';
import { canMute, type View } from './common.js';
import { icon } from './icons.js';

interface ToolState {
  isPressed?: boolean;
  isDisabled?: boolean;
}

/**
 * A row's buttons. The dot, which marks it read or unread, is always there. Archive and mute show on hover or focus,
 * and on a touch screen behind one button.
 */
export function renderActions(view: View, list: FeedController, item: NotificationItem): TemplateResult {
  const { messages } = view;
  const { id, type } = item;
  const isArchived = Boolean(list.feed?.getState().query.archived);
  const toggleLabel = item.is_read ? messages.markUnread : messages.markRead;
  const isMuted = Boolean(view.state?.mutedTypes?.includes(type));
  const toggleRead = (): void => {
    list.mutedFrom = undefined;
    void list.feed?.setRead(id, !item.is_read);
  };
  const toggleMuted = (): void => {
    list.mutedFrom = id;
    void view.muting.setMuted(type, !isMuted);
  };
  const tool = (
    part: string,
    label: string,
    press: () => unknown,
    { isPressed, isDisabled }: ToolState,
  ): TemplateResult =>
    html`<button part=${part} class="icon" title=${label} aria-label=${label} aria-pressed=${isPressed ?? nothing}
      aria-disabled=${isDisabled || nothing}
      aria-describedby="title-${id}" @click=${press}>${icon(part)}</button>`;
  const dot = html`<button part="toggle-read" class="icon" title=${toggleLabel} aria-label=${toggleLabel}
    aria-describedby="title-${id}" @click=${toggleRead}></button>`;
  const move = isArchived ? 'unarchive' : 'archive';
  const archive = tool(move, messages[move], () => list.setArchived(item, !isArchived), { isDisabled: !list.canAct() });

  return html`<div class="actions">
      ${isArchived ? nothing : dot}
      <button part="more" class="icon" aria-label=${messages.moreActions} aria-expanded=${list.menuId === id}
        aria-describedby="title-${id}" @click=${() => list.toggleMenu(id)}>${icon('more')}</button>
    </div>
    <div class="tools" ?data-open=${list.menuId === id}>
      ${canMute(view, type) ? tool('mute', messages.mute, toggleMuted, { isPressed: isMuted }) : nothing}${archive}
    </div>`;
}
