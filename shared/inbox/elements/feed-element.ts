import { html, nothing, type PropertyDeclarations, type PropertyValues, type TemplateResult } from 'lit';
import type { NotificationItem } from '../../contract/http.js';
import type { Feed, Inbox, OpenOptions, OpenOutcome } from '../store/types.js';
import { renderBars } from './bars.js';
import { fire } from './events.js';
import { icon } from './icons.js';
import { InboxElement } from './inbox-element.js';
import type { RowActions } from './row.js';
import { renderRows } from './rows.js';
import { focusNewPage } from './scrolling.js';
import { renderSwitches } from './switches.js';
import { linkButton, renderEmpty, renderLoadError, renderLoading } from './view.js';

/** What the drawer, the centre and the list share: a feed, and the pieces that show it. */
export abstract class FeedElement extends InboxElement {
  static override properties: PropertyDeclarations = { flat: { type: Boolean } };

  /** Lists every notification by itself, where a thread would otherwise be one row. */
  declare flat?: boolean;

  /** The list that is on show, if there is one. */
  protected feed: Feed | undefined;
  /** Whether the preferences are shown in place of the list. */
  protected showsPreferences = false;
  #releaseFeed: (() => void) | undefined;
  #focused: Element | null | undefined;

  readonly #actions: RowActions = {
    open: (item, newTab) => void (this.feed?.getState().status === 'ready' && this.openItem(item, { newTab })),
    setRead: ({ id }, read) => void this.save(id, this.feed?.setRead(id, read)),
  };

  /** The feed that this component starts with, or undefined while it shows none. */
  protected abstract createFeed(inbox: Inbox): Feed | undefined;

  /** Brings the top of the list into view. */
  protected abstract scrollToTop(): void;

  /** Starts a new feed, or only ends the present one. */
  protected override restart(): void {
    this.#releaseFeed?.();
    this.feed = this.isConnected && this.inbox ? this.createFeed(this.inbox) : undefined;
    this.#releaseFeed = this.feed?.subscribe(() => this.requestUpdate());
    this.showsPreferences = false;
    super.restart();
  }

  protected override needsLabels(): boolean {
    return Boolean(this.feed);
  }

  /** Whether an arrival would go unseen, or would move what the keyboard is on. */
  protected holdsStill(): boolean {
    return this.showsPreferences || Boolean(this.renderRoot.querySelector('li :focus-visible'));
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    this.#focused = this.shadowRoot?.activeElement;
    if (this.feed && this.feed.getState().query.threaded === Boolean(this.flat)) {
      void this.feed.setQuery({ threaded: !this.flat });
    }
  }

  protected override updated(): void {
    // A control that had the focus has gone, such as Undo or a row that no longer passes the filters.
    if (this.#focused && !this.#focused.isConnected) this.focusFeed();
  }

  /** What a click on a notification does. */
  protected async openItem(item: NotificationItem, how: OpenOptions): Promise<OpenOutcome> {
    const outcome = (await this.feed?.open(item, how)) ?? 'cancelled';
    if (outcome !== 'cancelled') fire(this, 'belfry-open', { item, outcome, newTab: Boolean(how.newTab) });
    if (outcome === 'navigated' && !how.newTab) focusNewPage();
    return outcome;
  }

  /** Once another page has loaded, shows its top: a page is read from there, by eye and by keyboard. */
  protected async showPage(loading: Promise<void> | undefined): Promise<void> {
    await loading;
    await this.updateComplete;
    this.focusFeed();
    this.scrollToTop();
  }

  protected focusFeed(): void {
    this.renderRoot.querySelector<HTMLElement>('#feed')?.focus({ preventScroll: true });
  }

  /** The header's buttons: read-all, and the way to the preferences. `category` names the chosen category or tab. */
  protected renderHeaderButtons(category?: string): TemplateResult {
    const { words, labels } = this.view;
    const { status, readAll, unread = 0, query } = this.feed?.getState() ?? {};
    const count = status === 'ready' ? unread : 0;
    const isNarrower = query?.type || query?.severity || (query?.category && !category);
    const label = isNarrower
      ? words.readThese(count)
      : category
        ? words.readAllIn(category, count)
        : words.readAll(count);
    const togglePreferences = (): void => {
      this.showsPreferences = !this.showsPreferences;
      this.requestUpdate();
    };
    const settings = html`<button part="settings" class="icon" title=${words.preferences} aria-label=${words.preferences}
      aria-pressed=${this.showsPreferences} @click=${togglePreferences}>${icon('settings')}</button>`;
    const isUsable = count > 0 && readAll !== 'pending';
    return html`${this.showsPreferences ? nothing : linkButton('read-all', label, () => this.feed?.readAll(), isUsable)}
      ${this.showsPreferences || labels?.types.some((info) => info.can_mute) ? settings : nothing}`;
  }

  /** The lines above the list. */
  protected renderBars(): TemplateResult | undefined {
    return this.feed && renderBars(this.view, this.feed, () => this.inbox?.refresh());
  }

  /** The preferences. */
  protected renderSwitches(): TemplateResult {
    return renderSwitches(this.view, () => this.inbox?.refresh());
  }

  /** The notifications, or what stands in for them. `clearFilters` is a button, for a list that has filters. */
  protected renderFeed(isFiltered: boolean, clearFilters?: TemplateResult): TemplateResult {
    const { view, feed } = this;
    const { words } = view;
    const { status, items, arrived } = feed?.getState() ?? {};
    const renderContent = (): TemplateResult => {
      if (feed && items?.length) return renderRows(view, feed, this.#actions);
      if (status === 'error') return renderLoadError(view, () => feed?.reload(), clearFilters);
      if (status !== 'ready') return renderLoading();
      return isFiltered ? renderEmpty(words.noMatch, clearFilters) : renderEmpty(words.empty, words.emptyHint);
    };
    const showNew = (): unknown => this.showPage(feed?.showNew());
    return html`<div class="new" role="status">
        ${arrived ? html`<button part="new" @click=${showNew}>${words.arrived(arrived)}</button>` : nothing}
      </div>
      <div id="feed" tabindex="-1">${renderContent()}</div>`;
  }
}
