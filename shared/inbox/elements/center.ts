import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { CATEGORIES, type Category, CUSTOMER_CATEGORIES, SEVERITIES } from '../../contract/constants.js';
import type { FeedQuery } from '../store/types.js';
import { icon } from './icons.js';
import { define } from './inbox-element.js';
import { PageElement } from './page-element.js';

const NO_FILTERS: FeedQuery = { category: undefined, type: undefined, severity: undefined, is_read: undefined };

/** `<belfry-center>`: every notification, by category, type, severity and read state. */
export class BelfryCenter extends PageElement {
  protected override render(): TemplateResult {
    const { words } = this;
    const { type, severity, is_read, category: [category] = [] } = this.feed?.getState().query ?? {};
    const admin = this.inbox?.family !== 'customer';
    const types = this.inbox?.getState().types ?? [];
    const typesIn = (chosen?: Category): typeof types => types.filter((info) => !chosen || info.category === chosen);
    const filter = (change: FeedQuery): void => void this.feed?.setQuery(change);

    const categoryFilter = this.#renderFilter(
      words.category,
      (admin ? CATEGORIES : CUSTOMER_CATEGORIES).map((name) => [name, words.categories[name]]),
      category,
      // A type of another category could match nothing.
      (chosen) => filter({ category: chosen && [chosen], type: typesIn(chosen).find((t) => t.type === type)?.type }),
    );
    const typeFilter = this.#renderFilter(
      words.type,
      typesIn(category).map((info) => [info.type, info.label]),
      type,
      (chosen) => filter({ type: chosen }),
    );
    const severityFilter = this.#renderFilter(
      words.severity,
      SEVERITIES.map((name) => [name, words.severities[name]]),
      severity,
      (chosen) => filter({ severity: chosen }),
    );
    const statusFilter = this.#renderFilter(
      words.status,
      [
        [false, words.unread],
        [true, words.read],
      ],
      is_read,
      (chosen) => filter({ is_read: chosen }),
    );

    const clear = (): void => {
      this.focusFeed();
      filter(NO_FILTERS);
    };
    const noMatch = html`<strong>${words.noMatch}</strong><button part="button" @click=${clear}>${words.clearFilters}</button>`;
    const filtered = (category ?? type ?? severity ?? is_read) !== undefined;
    return this.renderPage(
      html`<div part="filters">${categoryFilter}${admin ? typeFilter : nothing}${severityFilter}${statusFilter}</div>
        ${this.renderFeed(filtered ? noMatch : undefined)}`,
      category && words.categories[category],
    );
  }

  #renderFilter<Value extends string | boolean>(
    label: string,
    choices: [Value, string][],
    current: Value | undefined,
    choose: (value: Value | undefined) => void,
  ): TemplateResult {
    const onChange = (event: Event): void =>
      choose(choices[(event.target as HTMLSelectElement).selectedIndex - 1]?.[0]);
    const option = ([value, text]: [Value | undefined, string]): TemplateResult =>
      html`<option value=${value ?? ''} .selected=${live(value === current)}>${text}</option>`;
    return html`<div class="filter">
      <label for=${label}>${label}</label>
      <select part="filter" id=${label} @change=${onChange}>${option([undefined, this.words.all])}${choices.map(option)}</select>
      ${icon('down')}
    </div>`;
  }
}

define('belfry-center', BelfryCenter);

declare global {
  interface HTMLElementTagNameMap {
    'belfry-center': BelfryCenter;
  }
}
