import { type CSSResultGroup, html, nothing, type TemplateResult } from 'lit';
import type { FeedQuery } from '../store/types.js';
import { controlStyles } from '../styles/controls.js';
import { feedStyles } from '../styles/feed.js';
import { pageStyles } from '../styles/page.js';
import { themeStyles } from '../styles/theme.js';
import { FeedElement } from './feed-element.js';
import { icon } from './icons.js';

/** A panel with a heading, read-all, and the list in pages. */
export abstract class PageElement extends FeedElement {
  static override styles: CSSResultGroup = [themeStyles, controlStyles, feedStyles, pageStyles];

  protected override firstQuery(): FeedQuery {
    return {};
  }

  /** The whole panel around `content`. `category` names what read-all is narrowed to. */
  protected renderPage(content: TemplateResult, category?: string): TemplateResult {
    const { words } = this;
    const count = this.inbox?.getState().count;
    return html`<div part="panel" lang=${this.language}>
      <div part="header">
        <div class="title">
          <h2 part="heading">${words.title}</h2>
          ${count ? html`<span part="count">${words.unreadCount(count)}</span>` : nothing}
        </div>
        ${this.renderReadAll(category)}
      </div>
      ${content}${this.#renderPager()}
    </div>`;
  }

  #renderPager(): TemplateResult | undefined {
    const { words, feed } = this;
    if (!feed) return undefined;
    const { query, total, pageCount, status } = feed.getState();
    const page = query.page ?? 1;
    if (pageCount === 1 || (status === 'error' && page === 1)) return undefined;
    const step = (name: 'previous' | 'next', to: number): TemplateResult => {
      const exists = to >= 1 && to <= pageCount;
      const go = async (): Promise<void> => {
        await feed.setQuery({ page: to });
        // A page is read from its top, by eye and by keyboard.
        this.focusFeed();
        if (this.getBoundingClientRect().top < 0) this.scrollIntoView();
      };
      return html`<button part="button" aria-label=${words[name]} aria-disabled=${!exists} @click=${() => exists && go()}>
        ${icon(name)}
      </button>`;
    };
    return html`<div part="pager" role="group" aria-label=${words.pages}>
      <span class="total">${words.total(total)}</span>
      ${step('previous', page - 1)}<span role="status">${words.pageOf(page, pageCount)}</span>${step('next', page + 1)}
    </div>`;
  }
}
