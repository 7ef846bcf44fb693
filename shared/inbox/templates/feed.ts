// The pieces that the drawer and the panel put around their rows.
import { html, nothing, type TemplateResult } from 'lit';
import type { FeedController } from '../controllers/feed.js';
import { isUnverified, linkButton, renderEmpty, renderLoadError, renderLoading, type View } from './common.js';
import { icon } from './icons.js';
import { renderRows } from './rows.js';

/** The header's buttons: read-all, and the way to the preferences. `category` names the chosen category or tab. */
export function renderHeaderButtons(view: View, list: FeedController, category?: string): TemplateResult {
  const { messages, labels } = view;
  const { feed, showsPreferences } = list;
  const { status, unread = 0, query } = (isUnverified(view, feed) ? undefined : feed?.getState()) ?? {};
  const count = status === 'ready' ? unread : 0;
  const isNarrower = query?.type || query?.severity || query?.q?.trim() || (query?.category && !category);
  const wholeLabel = category ? messages.readAllIn(category, count) : messages.readAll(count);
  const label = isNarrower ? messages.readThese(count) : wholeLabel;
  const settings = html`<button part="settings" class="icon" title=${messages.preferences} aria-label=${messages.preferences}
    aria-pressed=${Boolean(showsPreferences)} @click=${list.togglePreferences}>${icon('settings')}</button>`;
  const isUsable = count > 0 && list.canAct();
  // All of the archive is read.
  const hasReadAll = !showsPreferences && !query?.archived;
  return html`${hasReadAll ? linkButton('read-all', label, () => feed?.readAll(), isUsable) : nothing}
    ${showsPreferences || labels?.types.some((info) => info.can_mute) ? settings : nothing}`;
}

/** The notifications, or what stands in for them. `clearFilters` is a button, for a list that has filters. */
export function renderFeed(
  view: View,
  list: FeedController,
  isFiltered: boolean,
  clearFilters?: TemplateResult,
): TemplateResult {
  const { messages } = view;
  const { feed } = list;
  const { status, items, query } = feed?.getState() ?? {};
  const renderContent = (): TemplateResult => {
    if (feed && items?.length) return renderRows(view, list, feed);
    if (status === 'error') return renderLoadError(view, () => feed?.reload(), clearFilters);
    if (status !== 'ready') return renderLoading();
    if (isFiltered) return renderEmpty(messages.noMatch, clearFilters);
    return query?.archived ? renderEmpty(messages.emptyArchive) : renderEmpty(messages.empty, messages.emptyHint);
  };
  return html`<div id="feed" tabindex="-1">${renderContent()}</div>`;
}
