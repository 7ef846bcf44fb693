import { html, nothing, type TemplateResult } from 'lit';
import type { FeedController } from '../controllers/feed.js';
import { type FeedQuery, parseQuery, searchOf } from '../query.js';
import { isSignedOut, isUnverified, type View } from './common.js';
import { renderFeed, renderHeaderButtons } from './feed.js';
import { categoryLabel, renderFilters } from './filters.js';
import { renderNotices } from './notices.js';
import { renderPager } from './pager.js';
import { renderPreferences } from './preferences.js';
import { renderToolbar } from './toolbar.js';

/** A panel with a heading, read-all, a search box, the archive, and the list in pages. */
export function renderPanel(view: View, list: FeedController, wanted: FeedQuery, hasFilters: boolean): TemplateResult {
  const { messages } = view;
  const { feed, showsPreferences } = list;
  const count = view.state?.count;
  const { total = 0, pageCount = 1, status } = feed?.getState() ?? {};
  const query: FeedQuery = isUnverified(view, feed) ? {} : wanted;
  const { page = 1, page_size, archived, ...filterValues } = query;
  const isFiltered = searchOf(filterValues) !== '';
  const clear = (): unknown => feed?.setQuery(hasFilters ? parseQuery({ page_size, archived }) : { q: undefined });
  const clearFilters = (hasFilters ? isFiltered : query.q)
    ? html`<button part="button" @click=${clear}>${messages.clearFilters}</button>`
    : undefined;
  const goTo = (to: number): unknown => list.showPage(to);
  const renderControls = (): unknown[] => [
    renderToolbar(view, list, query, isFiltered),
    hasFilters ? renderFilters(view, query, (change) => feed?.setQuery(change)) : nothing,
  ];
  const renderList = (): unknown[] => [
    isSignedOut(view, feed) ? nothing : renderControls(),
    renderNotices(view, list),
    renderFeed(view, list, isFiltered, clearFilters),
    status === 'error' && page === 1 ? nothing : renderPager(view, page, pageCount, goTo, messages.total(total)),
  ];

  return html`<div part="panel" lang=${view.locale}>
    <div part="header">
      <div class="title">
        <h2 part="heading">${showsPreferences ? messages.preferences : messages.title}</h2>
        ${count && !showsPreferences ? html`<span part="count">${messages.unreadCount(count)}</span>` : nothing}
      </div>
      ${renderHeaderButtons(view, list, hasFilters ? categoryLabel(view, query) : undefined)}
    </div>
    ${showsPreferences ? renderPreferences(view) : renderList()}
  </div>`;
}
