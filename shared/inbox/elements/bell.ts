import { type CSSResultGroup, html, nothing, type PropertyDeclarations, type TemplateResult } from 'lit';
import { displayCount } from '../../contract/constants.js';
import { drawerPlaceController } from '../controllers/drawer-place.js';
import { feedController } from '../controllers/feed.js';
import type { RenderItem } from '../controllers/host-content.js';
import { labelsController } from '../controllers/labels.js';
import { focusNewPage } from '../controllers/scrolling.js';
import { afterSecondClick } from '../second-click.js';
import { bellStyles } from '../styles/bell.js';
import { connectionWarning } from '../templates/common.js';
import { renderFeed, renderHeaderButtons } from '../templates/feed.js';
import { icon } from '../templates/icons.js';
import { renderNotices } from '../templates/notices.js';
import { renderPreferences } from '../templates/preferences.js';
import { renderTabs, type Tab, tabsOf } from '../templates/tabs.js';
import { define, InboxElement, sharedStyles } from './element.js';

const CENTER_URL = '/notifications';

/** A drawer that is `navigating` is closed only for the host to navigate, and keeps its feed in case that fails. */
type DrawerState = 'closed' | 'open' | 'navigating';

/** `<belfry-bell>`: the unread count, and a drawer with the latest ten notifications or threads. */
export class BelfryBell extends InboxElement {
  static override properties: PropertyDeclarations = {
    flat: { type: Boolean },
    renderItem: { attribute: false },
    centerUrl: { attribute: 'center-url' },
  };
  static override styles: CSSResultGroup = [sharedStyles, bellStyles];

  /** The route of the page that holds `<belfry-center>`; `/notifications` by default. An empty one hides the link. */
  declare centerUrl?: string;
  /** Lists every notification by itself, where a thread would otherwise be one row. */
  declare flat?: boolean;
  /** Gives a row nodes of the host's own: an avatar in place of the icon, and buttons under the text. */
  declare renderItem?: RenderItem;
  #state: DrawerState = 'closed';
  #pressed: EventTarget | null = null;

  readonly #list = feedController(this, {
    isClosed: () => this.#state === 'closed',
    ...drawerPlaceController(this),
    isScrolled: () => Boolean(this.#scroller?.scrollTop),
    scrollToTop: () => this.#scroller?.scrollTo(0, 0),
    // Behind a modal dialog, the host could not move the focus to the record.
    beforeNavigate: () => this.#enter('navigating'),
    afterOpen: (outcome) => {
      if (this.#state === 'navigating') this.#enter(outcome === 'failed' ? 'open' : 'closed');
    },
  });
  readonly #getView = labelsController(this, this.#list, () => this.#state === 'closed');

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
    this.#enter('open');
    await this.updateComplete;
    // The browser chose the first button, which is read-all: a second press of Enter must not land there.
    const tabs = this.renderRoot.querySelector('[part=tabs]');
    (tabs?.querySelector<HTMLElement>('#current-tab') ?? tabs?.querySelector('button'))?.focus();
  }

  /** Closes the drawer. */
  close(): void {
    this.#enter('closed');
  }

  override disconnectedCallback(): void {
    this.close();
    super.disconnectedCallback();
  }

  protected override render(): TemplateResult {
    const view = this.#getView();
    const list = this.#list;
    const { feed, showsPreferences } = list;
    const { messages, locale } = view;
    const count = view.state?.count;
    const warning = connectionWarning(view);
    const shortWarning = view.state?.connection === 'signed-out' ? messages.signedOutShort : messages.staleShort;
    const name = count ? messages.withUnread(messages.title, displayCount(count)) : messages.title;
    const centerUrl = this.centerUrl ?? CENTER_URL;
    const tabs = tabsOf(view);
    const chosen = feed?.getState().query.category;
    const current = tabs.find(({ categories }) => categories?.[0] === chosen?.[0]);
    const choose = ({ categories }: Tab): void => {
      this.#scroller?.scrollTo(0, 0);
      void feed?.setQuery({ category: categories });
    };
    const renderList = (): TemplateResult => html`${renderTabs(view, tabs, current, choose)}${renderNotices(view, list)}
      <div class="scroll" role="tabpanel" aria-labelledby="current-tab">${feed && renderFeed(view, list, Boolean(chosen))}</div>`;

    return html`<button part="bell" lang=${locale} title=${warning ?? nothing} ?data-stale=${Boolean(warning)}
        aria-label=${warning ? `${name}. ${warning}` : name}
        aria-haspopup="dialog" aria-expanded=${Boolean(feed)} @click=${this.show}>
        ${icon('bell')}${count ? html`<span part="badge">${displayCount(count)}</span>` : nothing}
      </button>
      <div class="caption" lang=${locale} role="status">${warning ? html`<span part="bell-status">${shortWarning}</span>` : nothing}</div>
      <dialog part="drawer" lang=${locale} aria-labelledby="heading" @close=${this.#onClose}
        @pointerdown=${this.#onPointer} @click=${this.#onPointer}>
        <div class="sheet">
          <div part="header">
            <h2 part="heading" id="heading" class="title">${showsPreferences ? messages.preferences : messages.title}</h2>
            ${renderHeaderButtons(view, list, chosen && current?.label)}
            <button part="close" class="icon" aria-label=${messages.close} @click=${this.close}>${icon('close')}</button>
          </div>
          ${showsPreferences ? html`<div class="scroll">${renderPreferences(view)}</div>` : renderList()}
          ${centerUrl && html`<a part="view-all" class="link" href=${this.inbox?.href(centerUrl) ?? centerUrl} @click=${this.#onViewAll}>${messages.viewAll}</a>`}
        </div>
      </dialog>`;
  }

  #enter(state: DrawerState): void {
    if (state === 'open') {
      this.#drawer?.showModal();
      addEventListener('popstate', this.#onPopState);
    } else {
      this.#drawer?.close();
      removeEventListener('popstate', this.#onPopState);
    }
    this.#state = state;
    this.requestUpdate();
  }

  /** Back and Forward show another page, which the drawer would cover. */
  readonly #onPopState = (): void => this.close();

  /** The event comes a moment late, by when the drawer may be open again. */
  #onClose(): void {
    if (!this.#drawer?.open && this.#state === 'open') this.close();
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
    await this.inbox.navigate(this.centerUrl ?? CENTER_URL, afterSecondClick);
    focusNewPage();
  }
}

define('belfry-bell', BelfryBell);

declare global {
  interface HTMLElementTagNameMap {
    'belfry-bell': BelfryBell;
  }
}
