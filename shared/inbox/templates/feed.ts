// The pieces that the drawer and the panel put around their rows.
import { html, nothing, type TemplateResult } from 'lit';
import type { FeedController } from '../controllers/feed.js';
import { connectionWarning, linkButton, renderEmpty, renderLoadError, renderLoading, type View } from './common.js';
import { icon } from './icons.js';
import { renderRows } from './rows.js';

/** The header's buttons: read-all, and the way to the preferences. `category` names the chosen category or tab. */
export function renderHeaderButtons(
  { messages, labels }: View,
  list: FeedController,
  category?: string,
): TemplateResult {
  const { feed, showsPreferences } = list;
  const { status, readAll, unread = 0, query } = feed?.getState() ?? {};
  const count = status === 'ready' ? unread : 0;
  const isNarrower = query?.type || query?.severity || (query?.category && !category);
  const wholeLabel = category ? messages.readAllIn(category, count) : messages.readAll(count);
  const label = isNarrower ? messages.readThese(count) : wholeLabel;
  const settings = html`<button part="settings" class="icon" title=${messages.preferences} aria-label=${messages.preferences}
    aria-pressed=${Boolean(showsPreferences)} @click=${list.togglePreferences}>${icon('settings')}</button>`;
  const isUsable = count > 0 && readAll !== 'pending';
  return html`${showsPreferences ? nothing : linkButton('read-all', label, () => feed?.readAll(), isUsable)}
    ${showsPreferences || labels?.types.some((info) => info.can_mute) ? settings : nothing}`;
}

/** The lines above a list: that it is out of date, what read-all did, and the way to undo it. */
export function renderBars(view: View, { feed }: FeedController): TemplateResult | undefined {
  if (!feed) return undefined;
  const { messages } = view;
  const { status, readAll, undo } = feed.getState();
  const bar = (part: string, text: string, action?: unknown): TemplateResult =>
    html`<p part=${part} class="bar" role=${part === 'alert' ? 'alert' : nothing}><span>${text}</span>${action}</p>`;

  function renderResult(): unknown {
    if (readAll === 'pending' || undo?.status === 'pending') return bar('result', messages.saving);
    if (!undo) return nothing;
    // The eye sees the rows turn unread.
    if (undo.status === 'done') return html`<p class="visually-hidden">${messages.undone(undo.count)}</p>`;
    return bar(
      'result',
      messages.readAllDone(undo.count),
      linkButton('undo', messages.undo, () => feed?.undo()),
    );
  }

  // A list that did not load says why in its own place.
  const warning = status !== 'error' && connectionWarning(view);
  const failure = readAll === 'failed' ? messages.readAllFailed : undo?.status === 'failed' && messages.saveFailed;
  return html`<div role="status">
      ${status === 'loading' ? html`<p class="visually-hidden">${messages.loading}</p>` : nothing}
      ${
        warning
          ? bar(
              'connection',
              warning,
              linkButton('reconnect', messages.retry, () => view.inbox?.refresh()),
            )
          : nothing
      }
      ${renderResult()}
    </div>
    ${failure ? bar('alert', failure) : nothing}`;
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
  const { status, items, arrived } = feed?.getState() ?? {};
  const renderContent = (): TemplateResult => {
    if (feed && items?.length) return renderRows(view, list, feed);
    if (status === 'error') return renderLoadError(view, () => feed?.reload(), clearFilters);
    if (status !== 'ready') return renderLoading();
    return isFiltered ? renderEmpty(messages.noMatch, clearFilters) : renderEmpty(messages.empty, messages.emptyHint);
  };
  return html`<div class="new" role="status">
      ${arrived ? html`<button part="new" @click=${() => list.showPage(1)}>${messages.arrived(arrived)}</button>` : nothing}
    </div>
    <div id="feed" tabindex="-1">${renderContent()}</div>`;
}
