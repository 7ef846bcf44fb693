import { type CSSResultGroup, html, type TemplateResult } from 'lit';
import { pageStyles } from '../styles/page.js';
import { sharedStyles } from '../styles/shared.js';
import { define, InboxElement } from './inbox-element.js';
import { renderSwitches } from './switches.js';

/** `<belfry-preferences>`: the switches of the types that can be muted, for a settings page of the host's. */
export class BelfryPreferences extends InboxElement {
  static override styles: CSSResultGroup = [sharedStyles, pageStyles];

  protected override render(): TemplateResult {
    const { view } = this;
    return html`<div part="panel" lang=${view.locale}>
      <div part="header"><h2 part="heading">${view.words.preferences}</h2></div>
      ${renderSwitches(view, () => this.inbox?.refresh())}
    </div>`;
  }
}

define('belfry-preferences', BelfryPreferences);

declare global {
  interface HTMLElementTagNameMap {
    'belfry-preferences': BelfryPreferences;
  }
}
