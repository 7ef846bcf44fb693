import {
  type CSSResultGroup,
  html,
  nothing,
  type PropertyDeclarations,
  type PropertyValues,
  type TemplateResult,
} from 'lit';
import type { NotificationItem } from '../../contract/http.js';
import { type FeedQuery, parseQuery, type QueryInput, searchOf } from '../query.js';
import type { Feed, Inbox, OpenOptions, OpenOutcome } from '../store/types.js';
import { pageStyles } from '../styles/page.js';
import { sharedStyles } from '../styles/shared.js';
import { fire } from './events.js';
import { FeedElement } from './feed-element.js';
import { renderPager } from './pager.js';
import { loadPlace, type Place, savePlace } from './place.js';
import { reveal, scrollTopTo } from './scrolling.js';

/** A panel with a heading, read-all, and the list in pages. It returns to the place where the user last was. */
export abstract class PageElement extends FeedElement {
  static override properties: PropertyDeclarations = { query: {} };
  static override styles: CSSResultGroup = [sharedStyles, pageStyles];

  /** A query of the host's that the feed has not been given yet. */
  #requested: FeedQuery | undefined;
  /** The query that the host knows of, from setting it or from `belfry-query`. */
  #announced = '';
  /** The place to scroll back to once the rows have loaded. */
  #returningTo: Place | undefined;
  /** Measured at each scroll, since it cannot be measured once the element has left the page. */
  #top = 0;
  /** Where the list was when a row led away from it. A router may scroll to the top before it removes the element. */
  #leftFrom: { id: string; top: number } | undefined;

  /** The filters and the page. It also takes them as the search part of a URL. */
  get query(): FeedQuery {
    return parseQuery(this.#requested ?? this.feed?.getState().query ?? '');
  }

  set query(query: QueryInput | null | undefined) {
    this.#requested = query == null ? undefined : parseQuery(query);
    if (this.#requested) this.#announced = searchOf(this.#requested);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener('scroll', this.#measure, true);
    addEventListener('pagehide', this.#savePlace);
  }

  override disconnectedCallback(): void {
    removeEventListener('scroll', this.#measure, true);
    removeEventListener('pagehide', this.#savePlace);
    super.disconnectedCallback();
  }

  protected override restart(): void {
    this.#savePlace();
    this.#leftFrom = undefined;
    super.restart();
  }

  protected override openItem(item: NotificationItem, how: OpenOptions): Promise<OpenOutcome> {
    const beforeNavigate = (): void => {
      this.#leftFrom = { id: item.id, top: this.#top };
    };
    return super.openItem(item, { ...how, beforeNavigate });
  }

  protected override createFeed(inbox: Inbox): Feed {
    const threaded = !this.flat;
    const saved = loadPlace(this);
    // The host's query outranks the saved one.
    const fits = saved && (!this.#requested || searchOf(saved.query) === searchOf(this.#requested));
    this.#returningTo = fits ? { ...saved, query: { ...saved.query, threaded } } : undefined;
    return inbox.feed(
      { ...this.#requested, threaded },
      { place: this.#returningTo, holdsStill: () => this.holdsStill() },
    );
  }

  protected override holdsStill(): boolean {
    const top = this.#returningTo?.top ?? this.getBoundingClientRect().top;
    return top < 0 || super.holdsStill();
  }

  protected override scrollToTop(): void {
    const header = this.renderRoot.querySelector('[part=header]');
    if (header) reveal(header);
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    const requested = this.#requested;
    if (!this.feed || !requested) return;
    this.#requested = undefined;
    if (searchOf(requested) === searchOf(this.query)) return;
    this.#returningTo = undefined;
    void this.feed.setQuery(requested);
  }

  protected override updated(): void {
    super.updated();
    if (!this.feed) return;
    if (this.feed.getState().status === 'ready') this.#returnToPlace(this.feed);
    this.#measure();
    const { query } = this;
    const search = searchOf(query);
    if (search === this.#announced) return;
    this.#announced = search;
    fire(this, 'belfry-query', { query, search });
  }

  /** The whole panel. `category` names the chosen category, and `filters` are the controls above the list. */
  protected renderPage(category?: string, filters?: TemplateResult): TemplateResult {
    const { view, feed } = this;
    const { words } = view;
    const count = view.state?.count;
    const { page = 1, page_size, ...filterValues } = this.query;
    const { total = 0, pageCount = 1, status } = feed?.getState() ?? {};
    const isFiltered = searchOf(filterValues) !== '';
    const clear = (): unknown => feed?.setQuery(parseQuery({ page_size }));
    const clearFilters =
      filters && isFiltered ? html`<button part="button" @click=${clear}>${words.clearFilters}</button>` : undefined;
    const goTo = (to: number): unknown => this.showPage(feed?.setQuery({ page: to }));
    const pager =
      status === 'error' && page === 1 ? nothing : renderPager(view, page, pageCount, goTo, words.total(total));

    return html`<div part="panel" lang=${view.locale}>
      <div part="header">
        <div class="title">
          <h2 part="heading">${this.showsPreferences ? words.preferences : words.title}</h2>
          ${count && !this.showsPreferences ? html`<span part="count">${words.unreadCount(count)}</span>` : nothing}
        </div>
        ${this.renderHeaderButtons(category)}
      </div>
      ${this.showsPreferences ? this.renderSwitches() : [filters, this.renderBars(), this.renderFeed(isFiltered, clearFilters), pager]}
    </div>`;
  }

  #returnToPlace(feed: Feed): void {
    const place = this.#returningTo;
    this.#returningTo = undefined;
    // The feed drops a place that was another user's.
    if (!place || place.userHash !== feed.getPlace().userHash) return;
    scrollTopTo(this, place.top);
    const title = this.renderRoot.querySelector<HTMLElement>('[part~=opened] button');
    // The focus is not taken from a field in which the user has begun to type.
    if (!document.activeElement?.matches('input,textarea,select')) title?.focus({ preventScroll: true });
  }

  readonly #measure = (): void => {
    // A router may hide the element instead of removing it.
    if (this.offsetHeight) this.#top = this.getBoundingClientRect().top;
  };

  readonly #savePlace = (): void => {
    const place = this.feed?.getPlace();
    const leftFrom = this.#leftFrom?.id === place?.openedId ? this.#leftFrom : undefined;
    if (place?.asOf) savePlace(this, { ...place, top: (this.#returningTo ?? leftFrom)?.top ?? this.#top });
  };
}
