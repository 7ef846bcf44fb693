import { LitElement, type PropertyDeclarations, type PropertyValues } from 'lit';
import { builtInMessages, canonicalLocale, type Messages } from '../messages.js';
import { guardAgainstSecondClick } from '../second-click.js';
import type { Inbox } from '../store/types.js';
import { revealFocus } from './scrolling.js';
import type { Saving, View } from './view.js';

/** What the components share: a store to watch while they are in the page, a language, and care for the focus. */
export abstract class InboxElement extends LitElement {
  static override properties: PropertyDeclarations = {
    inbox: { attribute: false },
    messages: { attribute: false },
    locale: {},
    theme: { reflect: true },
  };

  /** The store, from `createInbox`. Components that are given the same one always agree. */
  declare inbox?: Inbox;
  /** Words in place of the built-in Chinese or English ones. Any that are left out stay as they are. */
  declare messages?: Partial<Messages>;
  /** A BCP 47 language tag. By default it follows the page's `lang`. */
  declare locale?: string;
  /** `auto` follows the device. By default it follows the page's `color-scheme`. */
  declare theme?: 'light' | 'dark' | 'auto';

  /** What the present rendering is drawn from. */
  protected view!: View;
  #saving: Saving | undefined;
  #releases: (() => void)[] = [];
  #labels: { locale: string; release(): void } | undefined;

  /** Whether categories and types are on show, and so have to be loaded. */
  protected needsLabels(): boolean {
    return true;
  }

  /** Called when the store has changed, or the element has entered or left the page. */
  protected restart(): void {
    this.requestUpdate();
  }

  /** Shows the progress of a change to one row or switch. */
  protected async save(subject: string, change: Promise<boolean> | undefined, confirmation?: string): Promise<void> {
    const saving: Saving = { subject, status: 'pending', confirmation };
    this.#saving = saving;
    this.requestUpdate();
    saving.status = (await change) ? 'done' : 'failed';
    // A failure is worth more than the progress of a later change.
    if (saving.status === 'failed') this.#saving = saving;
    this.requestUpdate();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.hasUpdated) this.#watch();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#watch();
  }

  protected override firstUpdated(): void {
    const root = this.renderRoot as HTMLElement;
    root.addEventListener('click', guardAgainstSecondClick, true);
    root.addEventListener('auxclick', guardAgainstSecondClick, true);
    root.addEventListener('focusin', revealFocus);
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has('inbox')) this.#watch();
    const pageTag = this.closest('[lang]')?.getAttribute('lang') || document.documentElement.lang;
    const locale = canonicalLocale(this.locale || pageTag || navigator.language);
    this.#watchLabels(this.isConnected && this.needsLabels() ? locale : undefined);
    const state = this.inbox?.getState();
    const words = { ...builtInMessages(locale), ...this.messages };
    // Until the labels of a new language have come, the last ones stay.
    const lastLabels =
      state?.categories && state.types ? { categories: state.categories, types: state.types } : undefined;
    this.view = {
      words,
      locale,
      state,
      labels: state?.labels[locale] ?? lastLabels,
      saving: this.#saving,
      setMuted: (subject, type, muted) =>
        void this.save(subject, this.inbox?.setMuted(type, muted), muted ? words.muted : undefined),
    };
  }

  #watchLabels(locale?: string): void {
    if (locale === this.#labels?.locale) return;
    this.#labels?.release();
    this.#labels = locale && this.inbox ? { locale, release: this.inbox.watchLabels(locale) } : undefined;
  }

  #watch(): void {
    this.restart();
    this.#saving = undefined;
    this.#watchLabels();
    for (const release of this.#releases.splice(0)) release();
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
