import { LitElement, type PropertyDeclarations, type PropertyValues } from 'lit';
import type { Locale } from '../../contract/constants.js';
import { MESSAGES, type Messages } from '../messages.js';
import type { Feed, FeedQuery, Inbox } from '../store/types.js';

/** What the components share: a store to watch while they are in the page, and a language. */
export abstract class InboxElement extends LitElement {
  static override properties: PropertyDeclarations = {
    inbox: { attribute: false },
    locale: {},
    theme: { reflect: true },
  };

  /** The store, from `createInbox`. Components that are given the same one always agree. */
  declare inbox?: Inbox;
  /** `zh-CN` or `en`. By default it follows the page's `lang`. */
  declare locale?: string;
  /** `auto` follows the device. By default it follows the page's `color-scheme`. */
  declare theme?: 'light' | 'dark' | 'auto';

  /** The list that is on show, if there is one. */
  protected feed: Feed | undefined;
  #releases: (() => void)[] = [];
  #releaseFeed: (() => void) | undefined;

  /** The query that this component's list starts with, or undefined while it shows none. */
  protected abstract firstQuery(): FeedQuery | undefined;

  protected get language(): Locale {
    const tag = this.locale || this.closest('[lang]')?.getAttribute('lang') || document.documentElement.lang;
    return /^zh/i.test(tag || navigator.language) ? 'zh-CN' : 'en';
  }

  protected get words(): Messages {
    return MESSAGES[this.language];
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.hasUpdated) this.#watch();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#watch();
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has('inbox')) this.#watch();
  }

  /** Starts a new feed, or only ends the present one, as `firstQuery` says. */
  protected restartFeed(): void {
    const query = this.isConnected ? this.firstQuery() : undefined;
    this.#releaseFeed?.();
    this.feed = query && this.inbox?.feed(query);
    this.#releaseFeed = this.feed?.subscribe(() => this.requestUpdate());
    this.requestUpdate();
  }

  #watch(): void {
    for (const release of this.#releases.splice(0)) release();
    this.restartFeed();
    if (!this.isConnected || !this.inbox) return;
    const update = (): void => this.requestUpdate();
    const pageLanguage = new MutationObserver(update);
    pageLanguage.observe(document.documentElement, { attributeFilter: ['lang'] });
    this.#releases.push(this.inbox.subscribe(update), () => pageLanguage.disconnect());
  }
}

/** Registers an element, unless another copy of this package has done so or there is no registry. */
export function define(name: string, element: CustomElementConstructor): void {
  if (!globalThis.customElements?.get(name)) globalThis.customElements?.define(name, element);
}
