import type { TemplateResult } from 'lit';
import { define } from './inbox-element.js';
import { PageElement } from './page-element.js';

/** `<belfry-list>`: the customers' simple list, with read-all and pages but no filters. */
export class BelfryList extends PageElement {
  protected override render(): TemplateResult {
    return this.renderPage();
  }
}

define('belfry-list', BelfryList);

declare global {
  interface HTMLElementTagNameMap {
    'belfry-list': BelfryList;
  }
}
