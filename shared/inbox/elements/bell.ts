import { type CSSResultGroup, html, nothing, type PropertyDeclarations, type TemplateResult } from 'lit';
import { type Category, displayCount } from '../../contract/constants.js';
import type { NotificationItem } from '../../contract/http.js';
import { type FeedQuery, type OpenOutcome, unreadIn } from '../store/types.js';
import { bellStyles } from '../styles/bell.js';
import { controlStyles } from '../styles/controls.js';
import { feedStyles } from '../styles/feed.js';
import { themeStyles } from '../styles/theme.js';
import { FeedElement } from './feed-element.js';
import { icon } from './icons.js';
import { define } from './inbox-element.js';

const CENTER_URL = '/notifications';

/** `<belfry-bell>`: the unread count, and a drawer with the latest ten notifications. */
export class BelfryBell extends FeedElement {
  static override properties: PropertyDeclarations = { centerUrl: { attribute: 'center-url' } };
  static override styles: CSSResultGroup = [themeStyles, controlStyles, feedStyles, bellStyles];

  /** The route of the page that holds `<belfry-center>`; `/notifications` by default. An empty one hides the link. */
  declare centerUrl?: string;
  #pressed: EventTarget | null = null;

  /** A modal dialog, so that the browser traps the focus, closes on Escape and gives the focus back. */
  get #drawer(): HTMLDialogElement | null | undefined {
    return this.shadowRoot?.querySelector('dialog');
  }

  /** Opens the drawer. */
  async show(): Promise<void> {
    await this.updateComplete;
    if (this.#drawer?.open) return;
    this.#drawer?.showModal();
    this.restartFeed();
  }

  /** Closes the drawer. */
  close(): void {
    this.#drawer?.close();
    this.restartFeed();
  }

  override disconnectedCallback(): void {
    this.close();
    super.disconnectedCallback();
  }

  protected override firstQuery(): FeedQuery | undefined {
    return this.#drawer?.open ? { page_size: 10 } : undefined;
  }

  protected override async openItem(item: NotificationItem): Promise<OpenOutcome> {
    const outcome = await super.openItem(item);
    if (outcome === 'navigated') this.close();
    return outcome;
  }

  protected override render(): TemplateResult {
    const { words, language } = this;
    const count = this.inbox?.getState().count ?? 0;
    const centerUrl = this.centerUrl ?? CENTER_URL;
    const tabs: [label: string, category?: Category[]][] = [
      [words.all],
      [words.categories.approval, ['approval']],
      [words.categories.expiry, ['expiry']],
    ];
    if (this.inbox?.family !== 'customer') tabs.push([words.syncAndSystem, ['sync', 'system']]);
    const chosen = this.feed?.getState().query.category;
    const current = tabs.findIndex(([, category]) => category?.[0] === chosen?.[0]);
    const noMatch = chosen && html`<strong>${words.noMatch}</strong>`;

    return html`<button part="bell" lang=${language} aria-label=${count ? words.withUnread(words.title, displayCount(count)) : words.title}
        aria-haspopup="dialog" aria-expanded=${Boolean(this.feed)} @click=${this.show}>
        ${icon('bell')}${count ? html`<span part="badge">${displayCount(count)}</span>` : nothing}
      </button>
      <dialog part="drawer" lang=${language} aria-labelledby="heading" @close=${this.#onClose}
        @pointerdown=${this.#onPointer} @click=${this.#onPointer}>
        <div class="sheet">
          <div part="header">
            <h2 part="heading" id="heading">${words.title}</h2>
            ${this.renderReadAll(chosen && tabs[current]?.[0])}
            <button part="close" aria-label=${words.close} @click=${this.close}>${icon('close')}</button>
          </div>
          <div part="tabs" role="tablist" aria-label=${words.category} @keydown=${this.#onTabKey}>
            ${tabs.map(([label, category], index) => this.#renderTab(label, category, index === current))}
          </div>
          <div class="scroll" role="tabpanel" aria-labelledby="current-tab">${this.feed && this.renderFeed(noMatch)}</div>
          ${centerUrl && html`<a part="view-all" class="link" href=${centerUrl} @click=${this.#onViewAll}>${words.viewAll}</a>`}
        </div>
      </dialog>`;
  }

  #renderTab(label: string, category: Category[] | undefined, selected: boolean): TemplateResult {
    const state = this.inbox?.getState();
    const unread = category && state?.summary && unreadIn(state, category);
    const choose = (): void => {
      this.renderRoot.querySelector('.scroll')?.scrollTo(0, 0);
      void this.feed?.setQuery({ category });
    };
    return html`<button part=${selected ? 'tab selected' : 'tab'} role="tab" id=${selected ? 'current-tab' : nothing}
      aria-selected=${selected} aria-label=${unread ? this.words.withUnread(label, displayCount(unread)) : nothing}
      tabindex=${selected ? 0 : -1} ?autofocus=${selected} @click=${choose}>
      ${label}${unread ? html` <span part="tab-count">${displayCount(unread)}</span>` : nothing}
    </button>`;
  }

  #onTabKey(event: KeyboardEvent): void {
    const tabs = [...(event.currentTarget as HTMLElement).querySelectorAll('button')];
    const from = tabs.indexOf(event.target as HTMLButtonElement);
    const to = { ArrowLeft: from - 1, ArrowRight: (from + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    tabs.at(to)?.focus();
    tabs.at(to)?.click();
  }

  /** The event comes a moment late, by when the drawer may be open again. */
  #onClose(): void {
    if (!this.#drawer?.open) this.restartFeed();
  }

  /** The sheet fills the dialog, so the dialog itself is its backdrop. A drag that merely ends there is no click on it. */
  #onPointer(event: Event): void {
    if (event.type === 'pointerdown') this.#pressed = event.target;
    else if (event.target === this.#drawer && this.#pressed === event.target) this.close();
  }

  #onViewAll(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey || !this.inbox) return;
    event.preventDefault();
    this.close();
    void this.inbox.navigate(this.centerUrl ?? CENTER_URL);
  }
}

define('belfry-bell', BelfryBell);

declare global {
  interface HTMLElementTagNameMap {
    'belfry-bell': BelfryBell;
  }
}
