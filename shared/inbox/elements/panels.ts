// The three elements that are a panel in the host's page.
import { type CSSResultGroup, html, type PropertyDeclarations, type TemplateResult } from 'lit';
import { feedController } from '../controllers/feed.js';
import type { RenderItem } from '../controllers/host-content.js';
import { labelsController } from '../controllers/labels.js';
import { placeController } from '../controllers/place.js';
import type { FeedQuery, QueryInput } from '../query.js';
import { panelStyles } from '../styles/panel.js';
import { renderPanel } from '../templates/panel.js';
import { renderPreferences } from '../templates/preferences.js';
import { define, InboxElement, sharedStyles } from './element.js';

/** `<belfry-list>`: the customers' list, with a search box, the archive and pages, but no filters. */
export class BelfryList extends InboxElement {
  static override properties: PropertyDeclarations = {
    flat: { type: Boolean },
    query: {},
    renderItem: { attribute: false },
  };
  static override styles: CSSResultGroup = [sharedStyles, panelStyles];

  /** Lists every notification by itself, where a thread would otherwise be one row. */
  declare flat?: boolean;
  /** Gives a row nodes of the host's own: an avatar in place of the icon, and buttons under the text. */
  declare renderItem?: RenderItem;
  protected readonly hasFilters: boolean = false;
  readonly #place = placeController(this);
  readonly #list = feedController(this, this.#place);
  readonly #getView = labelsController(this, this.#list);

  /** The filters and the page. It also takes them as the search part of a URL. */
  get query(): FeedQuery {
    return this.#place.getQuery();
  }

  set query(query: QueryInput | null | undefined) {
    this.#place.setQuery(query);
  }

  protected override render(): TemplateResult {
    return renderPanel(this.#getView(), this.#list, this.query, this.hasFilters);
  }
}

/** `<belfry-center>`: the same list, with filters by category, type, severity and read state. */
export class BelfryCenter extends BelfryList {
  protected override readonly hasFilters = true;
}

/** `<belfry-preferences>`: the switches of the types that can be muted, for a settings page of the host's. */
export class BelfryPreferences extends InboxElement {
  static override styles: CSSResultGroup = [sharedStyles, panelStyles];

  readonly #getView = labelsController(this, { showsPreferences: true });

  protected override render(): TemplateResult {
    const view = this.#getView();
    return html`<div part="panel" lang=${view.locale}>
      <div part="header"><h2 part="heading">${view.messages.preferences}</h2></div>
      ${renderPreferences(view)}
    </div>`;
  }
}

define('belfry-center', BelfryCenter);
define('belfry-list', BelfryList);
define('belfry-preferences', BelfryPreferences);

declare global {
  interface HTMLElementTagNameMap {
    'belfry-center': BelfryCenter;
    'belfry-list': BelfryList;
    'belfry-preferences': BelfryPreferences;
  }
}
