import { html, type TemplateResult } from 'lit';
import { SEVERITIES } from '../../contract/constants.js';
import type { TypeInfo } from '../../contract/http.js';
import type { FeedQuery } from '../query.js';
import { icon } from './icons.js';
import { define } from './inbox-element.js';
import { PageElement } from './page-element.js';

/** `<belfry-center>`: every notification, by category, type, severity and read state. */
export class BelfryCenter extends PageElement {
  protected override render(): TemplateResult {
    const { words, labels: { categories = [], types = [] } = {} } = this.view;
    const { type, severity, is_read } = this.query;
    // A host may set several categories, which the filter then shows as one choice.
    const category = this.query.category?.join();
    const labelOf = (name: string): string => categories.find((info) => info.category === name)?.label ?? name;
    const categoryLabel = this.query.category?.map(labelOf).join('/');
    const typesIn = (chosen?: string): TypeInfo[] =>
      types.filter((info) => !chosen || chosen.split(',').includes(info.category));
    const filter = (change: FeedQuery): void => void this.feed?.setQuery(change);

    const filters = [
      this.#renderFilter(
        words.category,
        categories.map((info) => [info.category, info.label]),
        category,
        // A type of another category could match nothing.
        (chosen) => filter({ category: chosen?.split(','), type: typesIn(chosen).find((t) => t.type === type)?.type }),
        categoryLabel,
      ),
      this.#renderFilter(
        words.type,
        typesIn(category).map((info) => [info.type, info.label]),
        type,
        (chosen) => filter({ type: chosen }),
      ),
      this.#renderFilter(
        words.severity,
        SEVERITIES.map((name) => [name, words[name]]),
        severity,
        (chosen) => filter({ severity: chosen }),
      ),
      this.#renderFilter(
        words.status,
        [
          [false, words.unread],
          [true, words.read],
        ],
        is_read,
        (chosen) => filter({ is_read: chosen }),
      ),
    ];
    return this.renderPage(categoryLabel, html`<div part="filters">${filters}</div>`);
  }

  #renderFilter<Value extends string | boolean>(
    label: string,
    known: [Value, string][],
    current: Value | undefined,
    choose: (value: Value | undefined) => void,
    currentLabel = String(current),
  ): TemplateResult {
    const choices: [Value | undefined, string][] = [[undefined, this.view.words.all], ...known];
    // A filter that is in force is always shown, even one that the server does not offer.
    if (!choices.some(([value]) => value === current)) choices.push([current, currentLabel]);
    const onChange = (event: Event): void => choose(choices[(event.target as HTMLSelectElement).selectedIndex]?.[0]);
    const option = ([value, text]: [Value | undefined, string]): TemplateResult =>
      html`<option value=${value ?? ''} .selected=${value === current}>${text}</option>`;
    return html`<div class="filter">
      <label for=${label}>${label}</label>
      <select part="filter" id=${label} ?data-set=${current !== undefined} @change=${onChange}>${choices.map(option)}</select>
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
