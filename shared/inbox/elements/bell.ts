import { type CSSResultGroup, html, nothing, type PropertyDeclarations, type TemplateResult } from 'lit';
import { displayCount } from '../../contract/constants.js';
import type { NotificationItem } from '../../contract/http.js';
import type { Feed, Inbox, OpenOptions, OpenOutcome } from '../store/types.js';
import { bellStyles } from '../styles/bell.js';
import { sharedStyles } from '../styles/shared.js';
import { FeedElement } from './feed-element.js';
import { icon } from './icons.js';
import { define } from './inbox-element.js';
import { forgetPlaces } from './place.js';
import { focusNewPage } from './scrolling.js';
import { renderTabs, type Tab, tabsOf } from './tabs.js';
import { connectionWarning } from './view.js';

const CENTER_URL = '/notifications';
const DRAWER_SIZE = 10;

/** `<belfry-bell>`: the unread count, and a drawer with the latest ten notifications or threads. */
export class BelfryBell extends FeedElement {
  static override properties: PropertyDeclarations = { centerUrl: { attribute: 'center-url' } };
  static override styles: CSSResultGroup = [sharedStyles, bellStyles];

  /** The route of the page that holds `<belfry-center>`; `/notifications` by default. An empty one hides the link. */
  declare centerUrl?: string;
  #pressed: EventTarget | null = null;
  /** Whether the drawer is closed only for the host to navigate, and keeps its feed in case that fails. */
  #isNavigating = false;

  /** A modal dialog, so that the browser traps the focus, closes on Escape and gives the focus back. */
  get #drawer(): HTMLDialogElement | null | undefined {
    return this.shadowRoot?.querySelector('dialog');
  }

  get #scroller(): Element | null {
    return this.renderRoot.querySelector('.scroll');
  }

  /** Opens the drawer. */
  async show(): Promise<void> {
    await this.updateComplete;
    if (this.#drawer?.open) return;
    this.#drawer?.showModal();
    this.restart();
    await this.updateComplete;
    // The browser chose the first button, which is read-all: a second press of Enter must not land there.
    this.renderRoot.querySelector<HTMLElement>('#current-tab')?.focus();
  }

  /** Closes the drawer. */
  close(): void {
    this.#drawer?.close();
    this.restart();
  }

  override disconnectedCallback(): void {
    this.#drawer?.close();
    super.disconnectedCallback();
  }

  protected override createFeed(inbox: Inbox): Feed | undefined {
    this.#isNavigating = false;
    if (!this.#drawer?.open) return undefined;
    return inbox.feed({ page_size: DRAWER_SIZE, threaded: !this.flat }, { holdsStill: () => this.holdsStill() });
  }

  protected override holdsStill(): boolean {
    return Boolean(this.#scroller?.scrollTop) || super.holdsStill();
  }

  protected override scrollToTop(): void {
    this.#scroller?.scrollTo(0, 0);
  }

  protected override async openItem(item: NotificationItem, how: OpenOptions): Promise<OpenOutcome> {
    // Behind a modal dialog, the host could not move the focus to the record.
    const beforeNavigate = (): void => {
      this.#isNavigating = true;
      this.#drawer?.close();
    };
    const outcome = await super.openItem(item, { ...how, beforeNavigate });
    if (!this.#isNavigating || how.newTab || outcome === 'cancelled') return outcome;
    this.#isNavigating = false;
    if (outcome === 'failed' && this.isConnected) this.#drawer?.showModal();
    else this.restart();
    return outcome;
  }

  protected override render(): TemplateResult {
    const { view, showsPreferences } = this;
    const { words, locale } = view;
    const count = view.state?.count;
    const warning = connectionWarning(view);
    const centerUrl = this.centerUrl ?? CENTER_URL;
    const tabs = tabsOf(view);
    const chosen = this.feed?.getState().query.category;
    const current = tabs.find(({ categories }) => categories?.[0] === chosen?.[0]);
    const choose = ({ categories }: Tab): void => {
      this.scrollToTop();
      void this.feed?.setQuery({ category: categories });
    };
    const list = (): TemplateResult => html`${renderTabs(view, tabs, current, choose)}${this.renderBars()}
      <div class="scroll" role="tabpanel" aria-labelledby="current-tab">${this.feed && this.renderFeed(Boolean(chosen))}</div>`;

    return html`<button part="bell" lang=${locale} title=${warning ?? nothing} ?data-stale=${Boolean(warning)}
        aria-label=${count ? words.withUnread(words.title, displayCount(count)) : words.title}
        aria-haspopup="dialog" aria-expanded=${Boolean(this.feed)} @click=${this.show}>
        ${icon('bell')}${count ? html`<span part="badge">${displayCount(count)}</span>` : nothing}
      </button>
      <dialog part="drawer" lang=${locale} aria-labelledby="heading" @close=${this.#onClose}
        @pointerdown=${this.#onPointer} @click=${this.#onPointer}>
        <div class="sheet">
          <div part="header">
            <h2 part="heading" id="heading" class="title">${showsPreferences ? words.preferences : words.title}</h2>
            ${this.renderHeaderButtons(chosen && current?.label)}
            <button part="close" class="icon" aria-label=${words.close} @click=${this.close}>${icon('close')}</button>
          </div>
          ${showsPreferences ? html`<div class="scroll">${this.renderSwitches()}</div>` : list()}
          ${centerUrl && html`<a part="view-all" class="link" href=${this.inbox?.href(centerUrl) ?? centerUrl} @click=${this.#onViewAll}>${words.viewAll}</a>`}
        </div>
      </dialog>`;
  }

  /** The event comes a moment late, by when the drawer may be open again. */
  #onClose(): void {
    if (!this.#drawer?.open && !this.#isNavigating) this.restart();
  }

  /** The sheet fills the dialog, so the dialog itself is its backdrop. A drag that merely ends there is no click on it. */
  #onPointer(event: Event): void {
    if (event.type === 'pointerdown') this.#pressed = event.target;
    else if (event.target === this.#drawer && this.#pressed === event.target) this.close();
  }

  async #onViewAll(event: MouseEvent): Promise<void> {
    if (event.ctrlKey || event.metaKey || event.shiftKey || !this.inbox) return;
    event.preventDefault();
    this.close();
    // "All" must not lead to the filters of an earlier visit.
    forgetPlaces();
    await this.inbox.navigate(this.centerUrl ?? CENTER_URL);
    focusNewPage();
  }
}

define('belfry-bell', BelfryBell);

declare global {
  interface HTMLElementTagNameMap {
    'belfry-bell': BelfryBell;
  }
}
