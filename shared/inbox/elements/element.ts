// What the four elements have in common: their properties and styles, and the store that they watch.
import { type CSSResultGroup, LitElement, type PropertyDeclarations } from 'lit';
import type { RenderItem } from '../controllers/host-content.js';
import { revealFocus } from '../controllers/scrolling.js';
import { keepSubscribed } from '../controllers/subscription.js';
import type { Messages } from '../messages.js';
import type { QueryInput } from '../query.js';
import { guardAgainstSecondClick } from '../second-click.js';
import type { Inbox } from '../store/types.js';
import { controlStyles } from '../styles/controls.js';
import { rowStyles } from '../styles/rows.js';
import { stateStyles } from '../styles/states.js';
import { themeStyles } from '../styles/theme.js';

/**
 * The styles of every element. Chromium 86 has no `:is()`, `inset` or `margin-inline`, so sides are written out, as
 * `inline-start` and `inline-end` for the sake of right-to-left pages.
 */
export const sharedStyles: CSSResultGroup = [themeStyles, controlStyles, rowStyles, stateStyles];

/** An element that is drawn again whenever its store changes. Controllers add everything else. */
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

  constructor() {
    super();
    keepSubscribed(
      this,
      () => [this.inbox],
      () => this.inbox?.subscribe(() => this.requestUpdate()),
    );
  }

  protected override firstUpdated(): void {
    const root = this.renderRoot as HTMLElement;
    root.addEventListener('click', guardAgainstSecondClick, true);
    root.addEventListener('auxclick', guardAgainstSecondClick, true);
    root.addEventListener('focusin', revealFocus);
  }
}

/** What a template may set on every element. */
export type CommonProperties = Pick<InboxElement, 'inbox' | 'locale' | 'theme' | 'messages'>;

/** What a template may set on every element that has a list. */
export type ListProperties = CommonProperties & { flat?: boolean; renderItem?: RenderItem };

/** What a template may set on `<belfry-bell>`. */
export type BellProperties = ListProperties & { centerUrl?: string; 'center-url'?: string };

/** What a template may set on `<belfry-center>` and `<belfry-list>`. */
export type PanelProperties = ListProperties & { query?: QueryInput };

/** Registers an element, unless another copy of this package has done so or there is no registry. */
export function define(name: string, element: CustomElementConstructor): void {
  if (!globalThis.customElements?.get(name)) globalThis.customElements?.define(name, element);
}
